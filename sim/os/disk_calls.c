/* A disk that fails under the unnamed files in which captures are written. */
#include "sim/os/libc.h"
#include "sim/settings.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdatomic.h>
#include <unistd.h>

static void remove_folder_of(int fd)
{
    char link[32], path[PATH_MAX] = "";
    snprintf(link, sizeof(link), "/proc/self/fd/%d", fd);
    if (libc()->readlink(link, path, sizeof(path) - 1) > 0)
        rmdir(dirname(path));
}

static ssize_t sim_write(int fd, const void *data, size_t size_bytes)
{
    static atomic_flag vanished = ATOMIC_FLAG_INIT;
    if ((!settings.disk_bytes && !settings.folder_vanishes) || (fcntl(fd, F_GETFL) & O_TMPFILE) != O_TMPFILE)
        return libc()->write(fd, data, size_bytes);
    if (settings.folder_vanishes && !atomic_flag_test_and_set(&vanished))
        remove_folder_of(fd);
    uint64_t used_bytes = libc()->lseek(fd, 0, SEEK_CUR),
             limit = settings.disk_bytes ? settings.disk_bytes : UINT64_MAX;
    if (used_bytes < limit)
        return libc()->write(fd, data, limit - used_bytes < size_bytes ? limit - used_bytes : size_bytes);
    errno = ENOSPC;
    return -1;
}
REPLACE(write, sim_write);
