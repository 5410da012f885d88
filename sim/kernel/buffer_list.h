/* The buffers that a job names as resident. */
#pragma once

#include "sim/kernel/buffer.h"

struct drm_amdgpu_bo_list_in;

struct buffer_list {
    unsigned references;
    uint32_t count;
    struct buffer *buffers[];
};

int buffer_list_create(struct file *file, const struct drm_amdgpu_bo_list_in *args, struct buffer_list **list_out);

/* These accept NULL, the empty list. */
void buffer_list_unref(struct buffer_list *list);
bool buffer_list_makes_resident(const struct buffer_list *list, const struct buffer *buffer); /* Needs no lock. */

void buffer_list_close_all(struct file *file);

ioctl_handler buffer_list_ioctl;
