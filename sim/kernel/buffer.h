/* Buffer objects. */
#pragma once

#include "sim/kernel/ioctl.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum heap {
    HEAP_VRAM,
    HEAP_VISIBLE_VRAM,
    HEAP_GTT,
    HEAP_COUNT
};

struct buffer {
    unsigned references;
    uint64_t size_bytes, alignment_bytes, domains, flags;
    uint8_t *memory; /* NULL for the on-chip domains. */
    bool is_user_memory;
    void *metadata;
};

uint64_t heap_size_bytes(enum heap heap);
uint64_t heap_used_bytes(enum heap heap);

struct buffer *buffer_ref(struct buffer *buffer);
void buffer_unref(struct buffer *buffer);
void buffer_close_all(struct file *file);

/* mmap() of the device. `address` is the caller's hint, and then the result. */
int buffer_map(struct file *file, uint64_t offset, size_t size_bytes, int protection, int flags, void **address);

ioctl_handler buffer_create_ioctl, buffer_wrap_ioctl, buffer_close_ioctl, buffer_mmap_ioctl, buffer_metadata_ioctl,
    buffer_wait_idle_ioctl, buffer_op_ioctl, buffer_export_ioctl, buffer_import_ioctl;
