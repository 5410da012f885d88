#include "sim/kernel/syncobj.h"

#include "sim/clock.h"
#include "sim/kernel/descriptor.h"
#include "sim/kernel/device.h"
#include "sim/util.h"

#include <drm.h>
#include <errno.h>
#include <linux/sync_file.h>
#include <stdlib.h>

#define SUBMIT_TIMEOUT_NS (5 * NS_PER_SECOND)
#define WAIT_DEADLINE_HINT (1u << 3) /* Newer than Debian 12's headers. */

struct syncobj *syncobj_ref(struct syncobj *syncobj)
{
    syncobj->references++;
    return syncobj;
}

void syncobj_unref(struct syncobj *syncobj)
{
    if (!syncobj || --syncobj->references)
        return;
    fence_unref(syncobj->fence);
    free(syncobj);
}

void syncobj_close_all(struct file *file)
{
    for (uint32_t handle = 1; handle <= file->syncobjs.capacity; handle++)
        syncobj_unref(handles_remove(&file->syncobjs, handle));
    handles_finish(&file->syncobjs);
}

void syncobj_set(struct syncobj *syncobj, uint64_t point, struct fence *fence)
{
    struct fence *old = syncobj->fence;
    syncobj->fence = fence_join(point ? old : NULL, fence);
    syncobj->fence->point = point && old ? MAX(point, old->point) : point;
    fence_unref(old);
    device_wake_waiters();
}

/* A new reference, or NULL if the point has not been submitted. */
static struct fence *fence_at(const struct syncobj *syncobj, uint64_t point)
{
    struct fence *fence = syncobj->fence;
    if (!fence || fence->point < point)
        return NULL;
    while (point && fence->earlier && fence->earlier->point >= point)
        fence = fence->earlier;
    return fence_ref(fence);
}

int syncobj_find_fence(struct file *file, uint32_t handle, uint64_t point, uint32_t flags, struct fence **fence_out)
{
    struct syncobj *syncobj = handles_find(&file->syncobjs, handle);
    if (!syncobj)
        return -ENOENT;
    if (flags & ~DRM_SYNCOBJ_WAIT_FLAGS_WAIT_FOR_SUBMIT)
        return -EINVAL;

    syncobj_ref(syncobj);
    int64_t deadline_ns = flags ? clock_now_ns() + SUBMIT_TIMEOUT_NS : 0;
    do
        *fence_out = fence_at(syncobj, point);
    while (!*fence_out && device_wait(deadline_ns));
    syncobj_unref(syncobj);
    if (*fence_out)
        return 0;
    return flags ? -ETIME : -EINVAL;
}

int syncobj_create_ioctl(struct file *file, void *argument)
{
    struct drm_syncobj_create *args = argument;
    if (args->flags & ~DRM_SYNCOBJ_CREATE_SIGNALED)
        return -EINVAL;
    struct syncobj *syncobj = syncobj_ref(allocate(1, sizeof(*syncobj)));
    if (args->flags)
        syncobj_set(syncobj, 0, NULL);
    args->handle = handles_add(&file->syncobjs, syncobj);
    return 0;
}

int syncobj_destroy_ioctl(struct file *file, void *argument)
{
    struct drm_syncobj_destroy *args = argument;
    if (args->pad || !handles_find(&file->syncobjs, args->handle))
        return -EINVAL;
    syncobj_unref(handles_remove(&file->syncobjs, args->handle));
    return 0;
}

int syncobj_export_ioctl(struct file *file, void *argument)
{
    struct drm_syncobj_handle *args = argument;
    if (args->pad || (args->flags & ~DRM_SYNCOBJ_HANDLE_TO_FD_FLAGS_EXPORT_SYNC_FILE))
        return -EINVAL;
    struct syncobj *syncobj = handles_find(&file->syncobjs, args->handle);
    if (!syncobj)
        return args->flags ? -ENOENT : -EINVAL;
    if (args->flags && !syncobj->fence)
        return -EINVAL;
    args->fd =
        descriptor_create(args->flags ? (struct descriptor){.kind = DESCRIPTOR_SYNC_FILE, .fence = syncobj->fence}
                                      : (struct descriptor){.kind = DESCRIPTOR_SYNCOBJ, .syncobj = syncobj},
                          true);
    return MIN(args->fd, 0);
}

int syncobj_import_ioctl(struct file *file, void *argument)
{
    struct drm_syncobj_handle *args = argument;
    struct descriptor *source = descriptor_find_kind(args->fd, args->flags ? DESCRIPTOR_SYNC_FILE : DESCRIPTOR_SYNCOBJ);
    if (args->pad || (args->flags & ~DRM_SYNCOBJ_FD_TO_HANDLE_FLAGS_IMPORT_SYNC_FILE) || !source)
        return -EINVAL;
    if (!args->flags) {
        args->handle = handles_add(&file->syncobjs, syncobj_ref(source->syncobj));
        return 0;
    }
    struct syncobj *syncobj = handles_find(&file->syncobjs, args->handle);
    if (!syncobj)
        return -ENOENT;
    syncobj_set(syncobj, 0, source->fence);
    return 0;
}

static int check_handles(const struct file *file, const uint32_t *handles, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (!handles_find(&file->syncobjs, handles[i]))
            return -ENOENT;
    return count ? 0 : -EINVAL;
}

struct waited {
    struct syncobj *syncobj;
    uint64_t point;
    struct fence *fence; /* The first one seen: a later reset does not undo it. */
};

static int wait_until_done(struct waited *list, struct drm_syncobj_timeline_wait *args)
{
    bool needs_all = args->flags & DRM_SYNCOBJ_WAIT_FLAGS_WAIT_ALL;
    bool submitted_is_enough = args->flags & DRM_SYNCOBJ_WAIT_FLAGS_WAIT_AVAILABLE;
    do {
        uint32_t done = 0;
        for (uint32_t i = 0; i < args->count_handles; i++) {
            if (!list[i].fence)
                list[i].fence = fence_at(list[i].syncobj, list[i].point);
            if (!list[i].fence && !submitted_is_enough && !(args->flags & DRM_SYNCOBJ_WAIT_FLAGS_WAIT_FOR_SUBMIT))
                return -EINVAL;
            if (list[i].fence && (submitted_is_enough || fence_signalled(list[i].fence)) && !done++)
                args->first_signaled = i;
        }
        if (needs_all ? done == args->count_handles : done > 0)
            return 0;
    } while (device_wait(args->timeout_nsec));
    return -ETIME;
}

int syncobj_timeline_wait_ioctl(struct file *file, void *argument)
{
    struct drm_syncobj_timeline_wait *args = argument;
    const uint32_t *handles = USER_POINTER(args->handles);
    const uint64_t *points = USER_POINTER(args->points);
    if (args->flags & ~(DRM_SYNCOBJ_WAIT_FLAGS_WAIT_ALL | DRM_SYNCOBJ_WAIT_FLAGS_WAIT_FOR_SUBMIT |
                        DRM_SYNCOBJ_WAIT_FLAGS_WAIT_AVAILABLE | WAIT_DEADLINE_HINT))
        return -EINVAL;
    if (!args->count_handles)
        return 0;
    int result = check_handles(file, handles, args->count_handles);
    if (result)
        return result;

    struct waited *list = allocate(args->count_handles, sizeof(*list));
    for (uint32_t i = 0; i < args->count_handles; i++)
        list[i] = (struct waited){.syncobj = syncobj_ref(handles_find(&file->syncobjs, handles[i])),
                                  .point = points ? points[i] : 0};
    result = wait_until_done(list, args);
    for (uint32_t i = 0; i < args->count_handles; i++) {
        syncobj_unref(list[i].syncobj);
        fence_unref(list[i].fence);
    }
    free(list);
    return result;
}

int syncobj_wait_ioctl(struct file *file, void *argument)
{
    struct drm_syncobj_wait *args = argument;
    if (args->flags & DRM_SYNCOBJ_WAIT_FLAGS_WAIT_AVAILABLE)
        return -EINVAL;
    struct drm_syncobj_timeline_wait wait = {.handles = args->handles,
                                             .timeout_nsec = args->timeout_nsec,
                                             .count_handles = args->count_handles,
                                             .flags = args->flags};
    int result = syncobj_timeline_wait_ioctl(file, &wait);
    args->first_signaled = wait.first_signaled;
    return result;
}

int syncobj_reset_ioctl(struct file *file, void *argument)
{
    struct drm_syncobj_array *args = argument;
    const uint32_t *handles = USER_POINTER(args->handles);
    int result = args->pad ? -EINVAL : check_handles(file, handles, args->count_handles);
    for (uint32_t i = 0; !result && i < args->count_handles; i++) {
        struct syncobj *syncobj = handles_find(&file->syncobjs, handles[i]);
        fence_replace(&syncobj->fence, NULL);
    }
    return result;
}

int syncobj_timeline_signal_ioctl(struct file *file, void *argument)
{
    struct drm_syncobj_timeline_array *args = argument;
    const uint32_t *handles = USER_POINTER(args->handles);
    const uint64_t *points = USER_POINTER(args->points);
    int result = args->flags ? -EINVAL : check_handles(file, handles, args->count_handles);
    for (uint32_t i = 0; !result && i < args->count_handles; i++)
        syncobj_set(handles_find(&file->syncobjs, handles[i]), points ? points[i] : 0, NULL);
    return result;
}

int syncobj_signal_ioctl(struct file *file, void *argument)
{
    struct drm_syncobj_array *args = argument;
    struct drm_syncobj_timeline_array signal = {
        .handles = args->handles, .count_handles = args->count_handles, .flags = args->pad};
    return syncobj_timeline_signal_ioctl(file, &signal);
}

int syncobj_query_ioctl(struct file *file, void *argument)
{
    struct drm_syncobj_timeline_array *args = argument;
    const uint32_t *handles = USER_POINTER(args->handles);
    uint64_t *points = USER_POINTER(args->points);
    if (args->flags & ~DRM_SYNCOBJ_QUERY_FLAGS_LAST_SUBMITTED)
        return -EINVAL;
    int result = check_handles(file, handles, args->count_handles);
    for (uint32_t i = 0; !result && i < args->count_handles; i++) {
        struct fence *fence = ((struct syncobj *)handles_find(&file->syncobjs, handles[i]))->fence;
        while (!args->flags && fence && !fence_signalled(fence))
            fence = fence->earlier;
        points[i] = fence ? fence->point : 0;
    }
    return result;
}

int syncobj_transfer_ioctl(struct file *file, void *argument)
{
    struct drm_syncobj_transfer *args = argument;
    struct fence *fence;
    int result = args->pad ? -EINVAL : syncobj_find_fence(file, args->src_handle, args->src_point, args->flags, &fence);
    if (result)
        return result;
    struct syncobj *target = handles_find(&file->syncobjs, args->dst_handle);
    if (target)
        syncobj_set(target, args->dst_point, fence);
    fence_unref(fence);
    return target ? 0 : -ENOENT;
}

static int merge_sync_files(struct fence *first, struct sync_merge_data *args)
{
    struct descriptor *second = descriptor_find_kind(args->fd2, DESCRIPTOR_SYNC_FILE);
    if (args->flags || args->pad)
        return -EINVAL;
    if (!second)
        return -ENOENT;
    struct fence *both = fence_join(first, second->fence);
    args->fence = descriptor_create((struct descriptor){.kind = DESCRIPTOR_SYNC_FILE, .fence = both}, true);
    fence_unref(both);
    return MIN(args->fence, 0);
}

int sync_file_ioctl(struct fence *fence, uint32_t request, void *argument)
{
    if (request == SYNC_IOC_MERGE)
        return merge_sync_files(fence, argument);
    if (request != SYNC_IOC_FILE_INFO)
        return -ENOTTY;
    *(struct sync_file_info *)argument = (struct sync_file_info){.status = fence_signalled(fence)};
    return 0;
}
