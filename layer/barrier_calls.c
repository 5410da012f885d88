/* Barriers and waits for events. */
#include "layer/device.h"

/* Handing an image to another queue family can decompress it, even if its layout stays. */
#define WIDEN_FOR_IMAGES(kind, count, images)                                                                      \
    for (uint32_t i = 0; i < (count); i++) {                                                                       \
        bool changes = (images)[i].oldLayout != (images)[i].newLayout ||                                           \
                       (images)[i].srcQueueFamilyIndex != (images)[i].dstQueueFamilyIndex;                         \
        if (changes && (kind) != CALL_ANY_BARRIERS)                                                                \
            (kind) =                                                                                               \
                (images)[i].oldLayout == VK_IMAGE_LAYOUT_UNDEFINED ? CALL_DISCARDING_BARRIERS : CALL_ANY_BARRIERS; \
    }

static enum anchored_call kind_of_barrier(uint32_t count, const VkImageMemoryBarrier *images)
{
    enum anchored_call kind = CALL_FLUSHING_BARRIERS;
    WIDEN_FOR_IMAGES(kind, count, images)
    return kind;
}

static enum anchored_call kind_of_barrier2(const VkDependencyInfo *info)
{
    enum anchored_call kind = CALL_FLUSHING_BARRIERS;
    WIDEN_FOR_IMAGES(kind, info->imageMemoryBarrierCount, info->pImageMemoryBarriers)
    return kind;
}

#define BARRIER_PARAMETERS                                                                                             \
    uint32_t memory_count, const VkMemoryBarrier *memory, uint32_t buffer_count, const VkBufferMemoryBarrier *buffers, \
        uint32_t image_count, const VkImageMemoryBarrier *images
#define BARRIER_ARGUMENTS memory_count, memory, buffer_count, buffers, image_count, images

BRACKETED_INTERCEPT(CmdPipelineBarrier, kind_of_barrier(image_count, images),
                    (VkCommandBuffer commands, VkPipelineStageFlags from, VkPipelineStageFlags to,
                     VkDependencyFlags flags, BARRIER_PARAMETERS),
                    (commands, from, to, flags, BARRIER_ARGUMENTS))
BRACKETED_INTERCEPT(CmdWaitEvents, CALL_WAIT_EVENTS,
                    (VkCommandBuffer commands, uint32_t count, const VkEvent *events, VkPipelineStageFlags from,
                     VkPipelineStageFlags to, BARRIER_PARAMETERS),
                    (commands, count, events, from, to, BARRIER_ARGUMENTS))

#define SECOND_FORMS(suffix)                                                                              \
    BRACKETED_INTERCEPT(CmdPipelineBarrier##suffix, kind_of_barrier2(info),                               \
                        (VkCommandBuffer commands, const VkDependencyInfo *info), (commands, info))       \
    BRACKETED_INTERCEPT(                                                                                  \
        CmdWaitEvents##suffix, CALL_WAIT_EVENTS,                                                          \
        (VkCommandBuffer commands, uint32_t count, const VkEvent *events, const VkDependencyInfo *infos), \
        (commands, count, events, infos))

SECOND_FORMS(2)
SECOND_FORMS(2KHR)
