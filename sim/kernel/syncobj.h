/* DRM sync objects, binary and timeline, and sync files. */
#pragma once

#include "sim/kernel/fence.h"
#include "sim/kernel/ioctl.h"

struct syncobj {
    unsigned references;
    struct fence *fence; /* NULL until something is submitted. On a timeline, the latest point. */
};

struct syncobj *syncobj_ref(struct syncobj *syncobj);
void syncobj_unref(struct syncobj *syncobj);
void syncobj_close_all(struct file *file);

/* Adds a timeline point, or replaces the fence if `point` is 0. */
void syncobj_set(struct syncobj *syncobj, uint64_t point, struct fence *fence);

/* Gives a new reference. With WAIT_FOR_SUBMIT among the flags it may drop the lock. */
int syncobj_find_fence(struct file *file, uint32_t handle, uint64_t point, uint32_t flags, struct fence **fence_out);

ioctl_handler syncobj_create_ioctl, syncobj_destroy_ioctl, syncobj_export_ioctl, syncobj_import_ioctl,
    syncobj_wait_ioctl, syncobj_timeline_wait_ioctl, syncobj_reset_ioctl, syncobj_signal_ioctl,
    syncobj_timeline_signal_ioctl, syncobj_query_ioctl, syncobj_transfer_ioctl;

int sync_file_ioctl(struct fence *fence, uint32_t request, void *argument);
