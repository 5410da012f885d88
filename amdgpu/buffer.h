/* Cached system memory that every job of the driver's address space can reach without listing it. */
#pragma once

#include "amdgpu/device.h"

#include <pthread.h>

#define MAX_SPARE_BUFFERS 8

enum buffer_use {
    BUFFER_FOR_PACKETS,
    BUFFER_FOR_RESULTS,
};

struct buffer {
    uint32_t handle;
    amdgpu_va_handle range;
    uint64_t address, size_bytes;
    enum buffer_use use;
    bool mapped_for_gpu;
    void *memory;
};

struct spare_buffers {
    pthread_mutex_t lock;
    bool kept;
    struct buffer items[MAX_SPARE_BUFFERS]; /* The oldest first. */
    unsigned count;
};

/* Only the first page is sure to be zeroed.
 * Returns 0 or an errno. Call buffer_finish whatever the result; it also takes a zeroed buffer. */
int buffer_init(struct buffer *buffer, const struct shared_device *device, uint64_t size_bytes, enum buffer_use use);
void buffer_finish(struct buffer *buffer, const struct shared_device *device);

/* While this is on, finished buffers wait for a buffer_init of the same size and use. Turning it off frees them. */
void buffer_keep_spares(const struct shared_device *device, bool keep);
