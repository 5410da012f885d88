/* VK_EXT_frame_boundary, which the layer offers on every driver. It is newer than the oldest headers that we build
 * with; the numbers are those of vk.xml. */
#pragma once

#include <vulkan/vulkan_core.h>

#define FRAME_BOUNDARY_EXTENSION_NAME "VK_EXT_frame_boundary"
#define FRAME_BOUNDARY_SPEC_VERSION 1
#define FRAME_BOUNDARY_FEATURES_TYPE ((VkStructureType)1000375000)
#define FRAME_BOUNDARY_TYPE ((VkStructureType)1000375001)
#define FRAME_BOUNDARY_END_BIT 1

struct frame_boundary_features {
    VkStructureType type;
    void *next;
    VkBool32 supported;
};

struct frame_boundary {
    VkStructureType type;
    const void *next;
    VkFlags flags;
    uint64_t frame_id;
    uint32_t image_count;
    const VkImage *images;
    uint32_t buffer_count;
    const VkBuffer *buffers;
    uint64_t tag_name;
    size_t tag_bytes;
    const void *tag;
};
