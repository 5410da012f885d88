/* A square image with a view and memory of its own. */
#pragma once

#include "test_apps/device.h"

#define IMAGE_DRAWING_LAYOUT VK_IMAGE_LAYOUT_ATTACHMENT_OPTIMAL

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

VkRenderingAttachmentInfo image_cleared_attachment(const struct image *image);

/* Either attachment may be NULL. An area smaller than the image takes a draw to clear. */
void image_begin_rendering(VkCommandBuffer commands, const VkRenderingAttachmentInfo *colour,
                           const VkRenderingAttachmentInfo *depth, uint32_t side_pixels, VkRenderingFlags flags);
