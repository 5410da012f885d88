#include "sim/kernel/descriptor.h"

#include "sim/kernel/buffer.h"
#include "sim/kernel/device.h"
#include "sim/kernel/fence.h"
#include "sim/kernel/syncobj.h"
#include "sim/os/libc.h"
#include "sim/util.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <utlist.h>

static struct descriptor *descriptors;

int descriptor_create(struct descriptor object, bool close_on_exec)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
        return -errno;
    if (!close_on_exec)
        fcntl(ends[0], F_SETFD, 0);

    struct descriptor *descriptor = allocate(1, sizeof(*descriptor));
    *descriptor = object;
    descriptor->inode = descriptor_inode(ends[0]);
    descriptor->other_end = ends[1];
    LL_PREPEND(descriptors, descriptor);

    if (object.kind == DESCRIPTOR_BUFFER)
        buffer_ref(object.buffer);
    if (object.kind == DESCRIPTOR_SYNCOBJ)
        syncobj_ref(object.syncobj);
    if (object.kind == DESCRIPTOR_SYNC_FILE)
        fence_ref(object.fence);
    descriptor_announce_fences();
    return ends[0];
}

ino_t descriptor_inode(int fd)
{
    int saved_errno = errno;
    struct stat status;
    bool is_socket = !libc()->fstat(fd, &status) && S_ISSOCK(status.st_mode);
    errno = saved_errno;
    return is_socket ? status.st_ino : 0;
}

struct descriptor *descriptor_find(ino_t inode)
{
    struct descriptor *descriptor;
    LL_SEARCH_SCALAR(descriptors, descriptor, inode, inode);
    return descriptor;
}

struct descriptor *descriptor_find_kind(int fd, enum descriptor_kind kind)
{
    struct descriptor *descriptor = descriptor_find(descriptor_inode(fd));
    return descriptor && descriptor->kind == kind ? descriptor : NULL;
}

void descriptor_release_if_closed(struct descriptor *descriptor)
{
    struct pollfd other_end = {.fd = descriptor->other_end};
    if (device_is_inherited() || poll(&other_end, 1, 0) <= 0)
        return;

    LL_DELETE(descriptors, descriptor);
    libc()->close(descriptor->other_end);
    switch (descriptor->kind) {
    case DESCRIPTOR_DEVICE:
        device_close(descriptor->file);
        break;
    case DESCRIPTOR_BUFFER:
        buffer_unref(descriptor->buffer);
        break;
    case DESCRIPTOR_SYNCOBJ:
        syncobj_unref(descriptor->syncobj);
        break;
    case DESCRIPTOR_SYNC_FILE:
        fence_unref(descriptor->fence);
        break;
    }
    free(descriptor);
}

void descriptor_announce_fences(void)
{
    for (struct descriptor *descriptor = descriptors; descriptor; descriptor = descriptor->next) {
        if (descriptor->kind == DESCRIPTOR_SYNC_FILE && !descriptor->announced && fence_signalled(descriptor->fence)) {
            send(descriptor->other_end, "", 1, MSG_NOSIGNAL);
            descriptor->announced = true;
        }
    }
}
