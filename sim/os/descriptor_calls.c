/* The C library calls that take a file descriptor, answered for the simulator's own. */
#include "sim/kernel/buffer.h"
#include "sim/kernel/descriptor.h"
#include "sim/kernel/device.h"
#include "sim/kernel/ioctl.h"
#include "sim/os/libc.h"
#include "sim/os/tree.h"

#include <errno.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <unistd.h>

/* Returns with the device locked if, and only if, the descriptor is the simulator's. */
static struct descriptor *lock_descriptor(int fd)
{
    ino_t inode = descriptor_inode(fd);
    if (!inode)
        return NULL;
    device_lock();
    struct descriptor *descriptor = descriptor_find(inode);
    if (!descriptor)
        device_unlock();
    return descriptor;
}

static int sim_ioctl(int fd, unsigned long request, ...)
{
    va_list arguments;
    va_start(arguments, request);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);

    struct descriptor *descriptor = lock_descriptor(fd);
    if (!descriptor)
        return libc()->ioctl(fd, request, argument);
    int result = ioctl_dispatch(descriptor, (uint32_t)request, argument);
    device_unlock();
    if (!result)
        return 0;
    errno = -result;
    return -1;
}
REPLACE(ioctl, sim_ioctl);

static void *sim_mmap(void *address, size_t size_bytes, int protection, int flags, int fd, off_t offset)
{
    struct descriptor *descriptor = flags & MAP_ANONYMOUS ? NULL : lock_descriptor(fd);
    if (!descriptor)
        return libc()->mmap(address, size_bytes, protection, flags, fd, offset);
    int result = descriptor->kind == DESCRIPTOR_DEVICE
                     ? buffer_map(descriptor->file, offset, size_bytes, protection, flags, &address)
                     : -ENODEV;
    device_unlock();
    if (!result)
        return address;
    errno = -result;
    return MAP_FAILED;
}
REPLACE_BOTH(mmap, mmap64, sim_mmap);

static int sim_fstat(int fd, struct stat *status)
{
    int result = libc()->fstat(fd, status);
    struct descriptor *descriptor = !result && S_ISSOCK(status->st_mode) ? lock_descriptor(fd) : NULL;
    if (descriptor) {
        if (descriptor->kind == DESCRIPTOR_DEVICE)
            tree_describe_device(descriptor->file->minor, status);
        device_unlock();
    }
    return result;
}
REPLACE_BOTH(fstat, fstat64, sim_fstat);

/* What ThreadSanitizer calls, and programs built before glibc 2.33. */
static int sim_versioned_fstat(int version, int fd, struct stat *status)
{
    (void)version;
    return sim_fstat(fd, status);
}
REPLACE_BOTH(__fxstat, __fxstat64, sim_versioned_fstat);

/* libdrm learns the size of an imported buffer by seeking to its end. */
static off_t sim_lseek(int fd, off_t offset, int whence)
{
    off_t result = libc()->lseek(fd, offset, whence);
    struct descriptor *descriptor = result < 0 && errno == ESPIPE ? lock_descriptor(fd) : NULL;
    if (descriptor) {
        if (descriptor->kind == DESCRIPTOR_BUFFER && !offset)
            result = whence == SEEK_END ? (off_t)descriptor->buffer->size_bytes : 0;
        device_unlock();
    }
    return result;
}
REPLACE_BOTH(lseek, lseek64, sim_lseek);

static int sim_close(int fd)
{
    struct descriptor *descriptor = lock_descriptor(fd);
    int result = libc()->close(fd);
    if (descriptor) {
        descriptor_release_if_closed(descriptor);
        device_unlock();
    }
    return result;
}
REPLACE(close, sim_close);
