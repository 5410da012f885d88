#include "rgp/save.h"

#include "common/summary.h"
#include "rgp/att.h"
#include "rgp/new_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_SERIAL 1000000

static bool folder_problem(struct problem *problem, const char *path, int error)
{
    problem_set(problem, "cannot write to the folder %s: %s", path, strerror(error));
    if (error == ENOSPC || error == EDQUOT || error == EFBIG)
        return problem_advise(problem, "make room there, or capture less at a time");
    return problem_advise(problem, "set " SETTING_PREFIX "OUTPUT_DIR to a writable folder");
}

/* Returns the descriptor, or the negated errno. */
static int open_folder(const char *path)
{
    int error = 0;
    char parent[PATH_MAX];
    for (const char *end = path; *end;) {
        end = strchrnul(end + 1, '/');
        snprintf(parent, sizeof(parent), "%.*s", (int)(end - path), path);
        if (mkdir(parent, 0777) != 0 && errno != EEXIST && !error)
            error = errno;
    }
    int fd = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    return fd >= 0 ? fd : -(errno == ENOENT && error ? error : errno);
}

bool output_folder_prepare(const char *path, struct problem *problem)
{
    int folder_fd = open_folder(path);
    if (folder_fd < 0)
        return folder_problem(problem, path, -folder_fd);
    struct new_file trial;
    int error = new_file_open(&trial, folder_fd);
    new_file_close(&trial, false);
    close(folder_fd);
    return !error || folder_problem(problem, path, error);
}

struct saving {
    int folder_fd;
    const struct capture *capture;
    struct new_file rgp; /* Written once, and moved until its name is free. */
    uint64_t rgp_bytes;
    struct att_set att;
    size_t att_files_named;
    char stem[OUTPUT_NAME_MAX + 16];
};

static int write_summary(int fd, const struct saving *saving)
{
    struct json_builder json;
    json_builder_init(&json);
    summary_build(&json, saving->capture, saving->rgp_bytes);
    json_object *att_files = saving->att_files_named ? json_add_array(&json, json.root, "att_files") : NULL;
    for (size_t i = 0; i < saving->att_files_named; i++) {
        char name[NAME_MAX + 1];
        att_file_name(&saving->att, i, saving->stem, name);
        json_add_text(&json, att_files, NULL, "%s", name);
    }
    const char *text = json_build_text(&json);
    int error = text ? write_whole(fd, text, strlen(text)) : ENOMEM;
    json_builder_finish(&json);
    return error ? error : write_whole(fd, "\n", 1);
}

/* One at a time, since there can be more of them than a process has descriptors. */
static int add_att_file(struct saving *saving)
{
    char name[NAME_MAX + 1];
    att_file_name(&saving->att, saving->att_files_named, saving->stem, name);
    struct new_file file;
    int error = new_file_open(&file, saving->folder_fd);
    if (!error)
        error = att_file_write(&saving->att, saving->att_files_named, file.fd);
    if (!error)
        error = new_file_name(&file, name);
    new_file_close(&file, !error);
    saving->att_files_named += !error;
    return error;
}

static void remove_att_files(struct saving *saving)
{
    while (saving->att_files_named) {
        char name[NAME_MAX + 1];
        att_file_name(&saving->att, --saving->att_files_named, saving->stem, name);
        unlinkat(saving->folder_fd, name, 0);
    }
}

/* EEXIST when a name with this stem is taken. The summary comes last, so that a harness which sees it finds the rest.
 */
static int save_under_stem(struct saving *saving)
{
    char rgp_name[NAME_MAX + 1], summary_name[NAME_MAX + 1];
    snprintf(rgp_name, sizeof(rgp_name), "%s.rgp", saving->stem);
    snprintf(summary_name, sizeof(summary_name), "%s.json", saving->stem);
    if (faccessat(saving->folder_fd, rgp_name, F_OK, 0) == 0 ||
        faccessat(saving->folder_fd, summary_name, F_OK, 0) == 0)
        return EEXIST;

    struct new_file summary;
    int error = new_file_open(&summary, saving->folder_fd);
    while (!error && saving->att_files_named < att_file_count(&saving->att))
        error = add_att_file(saving);
    if (!error)
        error = write_summary(summary.fd, saving);
    if (!error && saving->rgp.fd >= 0)
        error = new_file_name(&saving->rgp, rgp_name);
    if (!error)
        error = new_file_name(&summary, summary_name);
    new_file_close(&summary, !error);
    if (error)
        remove_att_files(saving);
    return error;
}

static int save_under_free_stem(struct saving *saving)
{
    const struct capture *capture = saving->capture;
    name_template_expand(saving->stem, capture->settings->output_name, &capture->identity, &(struct problem){0});
    size_t length = strlen(saving->stem);
    int error = save_under_stem(saving);
    for (unsigned serial = 2; error == EEXIST && serial <= MAX_SERIAL; serial++) {
        snprintf(saving->stem + length, sizeof(saving->stem) - length, "_%u", serial);
        error = save_under_stem(saving);
    }
    return error;
}

/* Only an .rgp file can hold timings without a trace. */
static unsigned formats_of(const struct capture *capture)
{
    if (capture->status == CAPTURE_FAILED)
        return 0;
    return capture->trace.engine_count ? capture->settings->controls.formats : FORMAT_RGP;
}

static int save_files(const struct capture *capture, char name[NAME_MAX + 1])
{
    struct saving saving = {.folder_fd = open_folder(capture->settings->output_dir), .capture = capture, .rgp.fd = -1};
    if (saving.folder_fd < 0)
        return -saving.folder_fd;
    int error = !(formats_of(capture) & FORMAT_ATT) || att_set_init(&saving.att, capture) ? 0 : ENOMEM;
    if (!error && (formats_of(capture) & FORMAT_RGP)) {
        error = new_file_open(&saving.rgp, saving.folder_fd);
        if (!error)
            error = rgp_write(saving.rgp.fd, capture, &saving.rgp_bytes);
    }
    if (!error)
        error = save_under_free_stem(&saving);
    memcpy(name, saving.rgp.name, sizeof(saving.rgp.name));
    if (saving.rgp.fd < 0 && saving.att_files_named)
        att_file_name(&saving.att, 0, saving.stem, name);
    new_file_close(&saving.rgp, !error);
    att_set_finish(&saving.att);
    close(saving.folder_fd);
    return error;
}

void capture_save(struct capture *capture, char name[NAME_MAX + 1])
{
    int error = save_files(capture, name);
    if (error && capture->status != CAPTURE_FAILED) {
        struct problem problem;
        folder_problem(&problem, capture->settings->output_dir, error);
        capture_degrade(capture, CAPTURE_FAILED, &problem);
        /* The summary is small and may still fit, and a folder that has vanished is made again. */
        save_files(capture, name);
    }
}
