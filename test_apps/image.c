#include "test_apps/image.h"

#include "test_apps/check.h"
#include "test_apps/swapchain.h"

void image_init(struct image *image, const struct device *device, VkFormat format, uint32_t side_pixels,
                VkSampleCountFlagBits samples)
{
    bool is_depth = format == VK_FORMAT_D32_SFLOAT;
    image->range =
        (VkImageSubresourceRange){is_depth ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};
    VkImageCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .imageType = VK_IMAGE_TYPE_2D,
        .format = format,
        .extent = {side_pixels, side_pixels, 1},
        .mipLevels = 1,
        .arrayLayers = 1,
        .samples = samples,
        .usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT | VK_IMAGE_USAGE_SAMPLED_BIT |
                 (is_depth ? VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT : VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT),
    };
    VK_CHECK(vkCreateImage, device->handle, &info, NULL, &image->handle);
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(device->handle, image->handle, &needs);
    VkMemoryAllocateInfo memory = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, needs.size,
                                   __builtin_ctz(needs.memoryTypeBits)};
    VK_CHECK(vkAllocateMemory, device->handle, &memory, NULL, &image->memory);
    VK_CHECK(vkBindImageMemory, device->handle, image->handle, image->memory, 0);
    VkImageViewCreateInfo view = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
        .image = image->handle,
        .viewType = VK_IMAGE_VIEW_TYPE_2D,
        .format = format,
        .subresourceRange = image->range,
    };
    VK_CHECK(vkCreateImageView, device->handle, &view, NULL, &image->view);
}

void image_finish(struct image *image, const struct device *device)
{
    vkDestroyImageView(device->handle, image->view, NULL);
    vkDestroyImage(device->handle, image->handle, NULL);
    vkFreeMemory(device->handle, image->memory, NULL);
}

void image_change_layout(const struct image *image, VkCommandBuffer commands, VkImageLayout from, VkImageLayout to)
{
    VkImageMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
        .oldLayout = from,
        .newLayout = to,
        .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .image = image->handle,
        .subresourceRange = image->range,
    };
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL,
                         0, NULL, 1, &barrier);
}

VkRenderingAttachmentInfo image_cleared_attachment(const struct image *image)
{
    return (VkRenderingAttachmentInfo){
        .sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
        .imageView = image->view,
        .imageLayout = IMAGE_DRAWING_LAYOUT,
        .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
        .clearValue = CLEAR_COLOUR,
    };
}

void image_begin_rendering(VkCommandBuffer commands, const VkRenderingAttachmentInfo *colour,
                           const VkRenderingAttachmentInfo *depth, uint32_t side_pixels, VkRenderingFlags flags)
{
    VkRenderingInfo info = {
        .sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
        .flags = flags,
        .renderArea.extent = {side_pixels, side_pixels},
        .layerCount = 1,
        .colorAttachmentCount = colour != NULL,
        .pColorAttachments = colour,
        .pDepthAttachment = depth,
    };
    vkCmdBeginRendering(commands, &info);
}
