#include "layer/trigger_file.h"

#include "common/log.h"
#include "layer/process.h"
#include "layer/request_queue.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Room for what `echo` or `date` writes. A larger file is somebody's data under a mistaken setting. */
#define MAX_BYTES 64

/* Each obstacle is named once, and again only after the file has been away. */
static atomic_bool complained;

static bool complain(const char *path, const char *reason)
{
    if (!atomic_exchange(&complained, true))
        log_line(LOG_ERROR, "the trigger file %s is ignored: %s", path, reason);
    return false;
}

static bool is_there(const char *path)
{
    struct stat file;
    if (lstat(path, &file) != 0) {
        if (errno != ENOENT)
            return complain(path, strerror(errno));
        complained = false;
        return false;
    }
    if (file.st_uid != geteuid())
        return complain(path, "it belongs to another user");
    if (!S_ISREG(file.st_mode) || file.st_size > MAX_BYTES)
        return complain(path, "it would be removed, so it must be a plain file of at most 64 bytes");
    return true;
}

/* Of several processes only one can remove it. */
static bool claim(void)
{
    const char *path = process_get()->settings.trigger_file;
    return is_there(path) && (unlink(path) == 0 || (errno != ENOENT && complain(path, strerror(errno))));
}

void trigger_file_look(void)
{
    static const struct request_source source = {"the trigger file", .one_at_a_time = true, .claim = claim};
    const char *path = process_get()->settings.trigger_file;
    if (*path && is_there(path))
        request_add(&source, (struct trigger_question){TRIGGER_ANY_UNIT, 1}, NULL, -1);
}
