#include "cli/input.h"

#include "common/log.h"
#include "common/text.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Returns the descriptor, or -1. A pipe is refused rather than waited on. */
static int open_regular(const char *path, size_t *size_bytes, struct problem *problem)
{
    struct stat status;
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0 || fstat(fd, &status) != 0) {
        problem_set(problem, "%s", strerror(errno));
    } else if (!S_ISREG(status.st_mode)) {
        problem_set(problem, "not a regular file");
    } else {
        *size_bytes = status.st_size;
        return fd;
    }
    if (fd >= 0)
        close(fd);
    return -1;
}

static bool map_file(struct input *input, const char *path, struct problem *problem)
{
    int fd = open_regular(path, &input->size_bytes, problem);
    if (fd < 0)
        return false;
    void *data = input->size_bytes ? mmap(NULL, input->size_bytes, PROT_READ, MAP_PRIVATE, fd, 0) : NULL;
    bool mapped = data != MAP_FAILED || problem_set(problem, "%s", strerror(errno));
    input->data = mapped ? data : NULL;
    close(fd);
    return mapped;
}

/* Only the summary can tell of a file that lost whole chunks from its end, when none of them is one that must be. */
static bool read_summary(struct input *input, const char *path, struct problem *problem)
{
    const char *extension = strrchr(path, '.');
    if (!extension || !text_same(extension, ".rgp"))
        return true;
    char summary_path[PATH_MAX + sizeof(".json")];
    snprintf(summary_path, sizeof(summary_path), "%.*s.json", (int)(extension - path), path);
    size_t summary_bytes;
    int fd = open_regular(summary_path, &summary_bytes, &(struct problem){0});
    if (fd < 0)
        return true;
    json_object *summary = json_object_from_fd(fd), *size;
    close(fd);

    uint64_t written_bytes = json_object_object_get_ex(summary, "rgp_bytes", &size) ? json_object_get_uint64(size) : 0;
    if (written_bytes == input->size_bytes) {
        input->summary = summary;
        return true;
    }
    json_object_put(summary);
    if (written_bytes > input->size_bytes)
        return problem_set(problem,
                           "chunk at offset %zu: missing: the file ends here, but %s gives it %" PRIu64 " bytes",
                           input->size_bytes, summary_path, written_bytes);
    log_line(LOG_WARNING, "%s: not the summary of this capture, so it is left out", summary_path);
    return true;
}

bool input_init(struct input *input, const char *path)
{
    *input = (struct input){0};
    struct problem problem;
    if (map_file(input, path, &problem) && rgp_read(&input->file, input->data, input->size_bytes, &problem) &&
        read_summary(input, path, &problem))
        return true;
    log_problem(LOG_ERROR, path, &problem);
    return false;
}

void input_finish(struct input *input)
{
    json_object_put(input->summary);
    rgp_file_finish(&input->file);
    if (input->data)
        munmap(input->data, input->size_bytes);
}

const char *input_summary_text(const struct input *input, const char *pointer)
{
    json_object *value = NULL;
    return input->summary && json_pointer_get(input->summary, pointer, &value) == 0 && value
               ? json_object_get_string(value)
               : "";
}
