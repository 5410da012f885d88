#include "rgp/save.h"

#include "common/summary.h"
#include "rgp/new_file.h"
#include "rgp/writer.h"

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

static int write_summary(int fd, const struct capture *capture, uint64_t rgp_bytes)
{
    struct json_builder json;
    json_builder_init(&json);
    summary_build(&json, capture, rgp_bytes);
    const char *text = json_build_text(&json);
    int error = text ? write_whole(fd, text, strlen(text)) : ENOMEM;
    json_builder_finish(&json);
    return error ? error : write_whole(fd, "\n", 1);
}

/* The summary comes last, so that a harness which sees it finds the capture. */
static int name_files(struct new_file *rgp, struct new_file *summary, const struct capture *capture)
{
    char stem[OUTPUT_NAME_MAX + 1];
    name_template_expand(stem, capture->settings->output_name, &capture->identity, &(struct problem){0});

    int error = EEXIST;
    for (unsigned serial = 1; error == EEXIST && serial <= MAX_SERIAL; serial++) {
        char suffix[16] = "", rgp_name[NAME_MAX + 1], summary_name[NAME_MAX + 1];
        if (serial > 1)
            snprintf(suffix, sizeof(suffix), "_%u", serial);
        snprintf(rgp_name, sizeof(rgp_name), "%s%s.rgp", stem, suffix);
        snprintf(summary_name, sizeof(summary_name), "%s%s.json", stem, suffix);
        if (faccessat(summary->folder_fd, rgp_name, F_OK, 0) == 0 ||
            faccessat(summary->folder_fd, summary_name, F_OK, 0) == 0)
            continue;
        error = rgp->fd >= 0 ? new_file_name(rgp, rgp_name) : 0;
        if (!error)
            error = new_file_name(summary, summary_name);
    }
    return error;
}

static int save_files(int folder_fd, const struct capture *capture, char name[NAME_MAX + 1])
{
    struct new_file rgp = {.fd = -1}, summary = {.fd = -1};
    uint64_t rgp_bytes = 0;
    int error = new_file_open(&summary, folder_fd);
    if (!error && capture->status != CAPTURE_FAILED) {
        error = new_file_open(&rgp, folder_fd);
        if (!error)
            error = rgp_write(rgp.fd, capture, &rgp_bytes);
    }
    if (!error)
        error = write_summary(summary.fd, capture, rgp_bytes);
    if (!error)
        error = name_files(&rgp, &summary, capture);
    memcpy(name, rgp.name, sizeof(rgp.name));
    new_file_close(&rgp, !error);
    new_file_close(&summary, !error);
    return error;
}

void capture_save(struct capture *capture, char name[NAME_MAX + 1])
{
    int folder_fd = open_folder(capture->settings->output_dir);
    int error = folder_fd < 0 ? -folder_fd : save_files(folder_fd, capture, name);
    if (error && capture->status != CAPTURE_FAILED) {
        struct problem problem;
        folder_problem(&problem, capture->settings->output_dir, error);
        capture_degrade(capture, CAPTURE_FAILED, &problem);
        /* The summary is small, and may still fit. */
        if (folder_fd >= 0)
            save_files(folder_fd, capture, name);
    }
    if (folder_fd >= 0)
        close(folder_fd);
}
