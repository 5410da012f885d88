/* A buffer with host-visible memory of its own. */
#pragma once

#include "test_apps/device.h"

struct buffer {
    VkBuffer handle;
    VkDeviceMemory memory;
};

/* `contents` may be NULL. */
void buffer_init(struct buffer *buffer, const struct device *device, VkBufferUsageFlags usage, const void *contents,
                 size_t size_bytes);
void buffer_finish(struct buffer *buffer, const struct device *device);

VkDeviceAddress buffer_address(const struct buffer *buffer, const struct device *device);
