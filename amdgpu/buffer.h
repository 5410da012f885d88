/* Zeroed, cached system memory that every job of the driver's address space can reach without listing it. */
#pragma once

#include "amdgpu/device.h"

enum buffer_use {
    BUFFER_FOR_PACKETS,
    BUFFER_FOR_RESULTS,
};

struct buffer {
    uint32_t handle;
    amdgpu_va_handle range;
    uint64_t address, size_bytes;
    bool mapped_for_gpu;
    void *memory;
};

/* Returns 0 or an errno. Call buffer_finish whatever the result; it also takes a zeroed buffer. */
int buffer_init(struct buffer *buffer, const struct shared_device *device, uint64_t size_bytes, enum buffer_use use);
void buffer_finish(struct buffer *buffer, const struct shared_device *device);
