/* The C library calls that take a path, answered from the simulated tree. */
#include "sim/kernel/device.h"
#include "sim/os/libc.h"
#include "sim/os/tree.h"
#include "sim/util.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <utlist.h>

static int fail(int error)
{
    errno = error;
    return -1;
}

static int open_node(const struct node *node, int flags)
{
    if (!node)
        return -1;
    if (node->type == S_IFCHR)
        return device_open(node->minor, flags & O_CLOEXEC);
    if (node->type != S_IFREG || (flags & O_ACCMODE) != O_RDONLY)
        return fail(EACCES);
    return tree_open_file(node, flags & O_CLOEXEC);
}

static int open_with_mode(int directory, const char *path, int flags, va_list arguments)
{
    const struct node *node;
    if (tree_find(path, true, &node))
        return open_node(node, flags);
    bool creates = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;
    return libc()->openat(directory, path, flags, creates ? va_arg(arguments, mode_t) : 0);
}

static int sim_openat(int directory, const char *path, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    int fd = open_with_mode(directory, path, flags, arguments);
    va_end(arguments);
    return fd;
}
REPLACE_BOTH(openat, openat64, sim_openat);

static int sim_open(const char *path, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    int fd = open_with_mode(AT_FDCWD, path, flags, arguments);
    va_end(arguments);
    return fd;
}
REPLACE_BOTH(open, open64, sim_open);
REPLACE_BOTH(__open_2, __open64_2, sim_open);

static FILE *sim_fopen(const char *path, const char *mode)
{
    const struct node *node;
    if (!tree_find(path, true, &node))
        return libc()->fopen(path, mode);
    int fd = open_node(node, O_CLOEXEC | (strpbrk(mode, "wa+") ? O_RDWR : O_RDONLY));
    return fd < 0 ? NULL : fdopen(fd, mode);
}
REPLACE_BOTH(fopen, fopen64, sim_fopen);

static int sim_fstatat(int directory, const char *path, struct stat *status, int flags)
{
    const struct node *node;
    if (!tree_find(path, !(flags & AT_SYMLINK_NOFOLLOW), &node))
        return libc()->fstatat(directory, path, status, flags);
    if (!node)
        return -1;
    *status = (struct stat){.st_mode = node->type | (node->type == S_IFREG ? 0444 : 0555), .st_nlink = 1};
    if (node->type == S_IFCHR)
        tree_describe_device(node->minor, status);
    return 0;
}
REPLACE_BOTH(fstatat, fstatat64, sim_fstatat);

static int sim_stat(const char *path, struct stat *status)
{
    return sim_fstatat(AT_FDCWD, path, status, 0);
}
REPLACE_BOTH(stat, stat64, sim_stat);

/* What ThreadSanitizer calls, and programs built before glibc 2.33. */
static int sim_versioned_stat(int version, const char *path, struct stat *status)
{
    (void)version;
    return sim_stat(path, status);
}
REPLACE_BOTH(__xstat, __xstat64, sim_versioned_stat);

static int sim_lstat(const char *path, struct stat *status)
{
    return sim_fstatat(AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW);
}
REPLACE_BOTH(lstat, lstat64, sim_lstat);

static int sim_access(const char *path, int mode)
{
    const struct node *node;
    if (!tree_find(path, true, &node))
        return libc()->access(path, mode);
    if (!node)
        return -1;
    return (mode & W_OK) && node->type != S_IFCHR ? fail(EACCES) : 0;
}
REPLACE(access, sim_access);

static ssize_t sim_readlink(const char *path, char *target, size_t size_bytes)
{
    const struct node *node;
    if (!tree_find(path, false, &node))
        return libc()->readlink(path, target, size_bytes);
    if (!node || node->type != S_IFLNK)
        return fail(node ? EINVAL : ENOENT);
    size_t length = MIN(strlen(node->text), size_bytes);
    memcpy(target, node->text, length);
    return (ssize_t)length;
}
REPLACE(readlink, sim_readlink);

static char *sim_realpath(const char *path, char *resolved)
{
    const struct node *node;
    if (!tree_find(path, true, &node))
        return libc()->realpath(path, resolved);
    if (!node)
        return NULL;
    return resolved ? memcpy(resolved, node->path, strlen(node->path) + 1) : strdup(node->path);
}
REPLACE(realpath, sim_realpath);

static char *sim_realpath_checked(const char *path, char *resolved, size_t size_bytes)
{
    if (size_bytes < PATH_MAX)
        abort();
    return sim_realpath(path, resolved);
}
REPLACE(__realpath_chk, sim_realpath_checked);

/* A simulated directory being read. Its handle is a real stream, so the calls that are not replaced stay safe. */
static struct listing {
    DIR *handle;
    const struct node *directory, *position;
    struct dirent entry;
    struct listing *next;
} * listings;

static DIR *sim_opendir(const char *path)
{
    const struct node *node;
    if (!tree_find(path, true, &node))
        return libc()->opendir(path);
    if (!node || node->type != S_IFDIR) {
        errno = node ? ENOTDIR : ENOENT;
        return NULL;
    }
    DIR *handle = libc()->opendir("/");
    if (handle) {
        struct listing *listing = allocate(1, sizeof(*listing));
        *listing = (struct listing){.handle = handle, .directory = node};
        device_lock();
        LL_PREPEND(listings, listing);
        device_unlock();
    }
    return handle;
}
REPLACE(opendir, sim_opendir);

static struct listing *find_listing(DIR *stream, bool remove)
{
    struct listing *listing;
    device_lock();
    LL_SEARCH_SCALAR(listings, listing, handle, stream);
    if (listing && remove)
        LL_DELETE(listings, listing);
    device_unlock();
    return listing;
}

static struct dirent *sim_readdir(DIR *stream)
{
    struct listing *listing = find_listing(stream, false);
    if (!listing)
        return libc()->readdir(stream);
    const struct node *node = tree_next_child(listing->directory, listing->position);
    if (!node)
        return NULL;
    listing->position = node;
    listing->entry = (struct dirent){.d_ino = 1, .d_reclen = sizeof(struct dirent), .d_type = IFTODT(node->type)};
    snprintf(listing->entry.d_name, sizeof(listing->entry.d_name), "%s", strrchr(node->path, '/') + 1);
    return &listing->entry;
}
REPLACE_BOTH(readdir, readdir64, sim_readdir);

static int sim_closedir(DIR *stream)
{
    free(find_listing(stream, true));
    return libc()->closedir(stream);
}
REPLACE(closedir, sim_closedir);
