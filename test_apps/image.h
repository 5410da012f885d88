/* A square image with a view and memory of its own. */
#pragma once

#include "test_apps/device.h"

struct image {
    VkImage handle;
    VkImageView view;
    VkDeviceMemory memory;
    VkImageSubresourceRange range;
};

/* It can be rendered to, sampled and copied. */
void image_init(struct image *image, const struct device *device, VkFormat format, uint32_t side_pixels,
                VkSampleCountFlagBits samples);
void image_finish(struct image *image, const struct device *device);

/* One barrier, which waits for everything. */
void image_change_layout(const struct image *image, VkCommandBuffer commands, VkImageLayout from, VkImageLayout to);
