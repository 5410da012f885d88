/* The copies, clears and builds for which the driver draws or dispatches. */
#include "layer/device.h"

BRACKETED_INTERCEPT(CmdCopyBuffer, CALL_COPY_BUFFER,
                    (VkCommandBuffer commands, VkBuffer source, VkBuffer target, uint32_t count,
                     const VkBufferCopy *regions),
                    (commands, source, target, count, regions))
BRACKETED_INTERCEPT(CmdCopyImage, CALL_COPY_IMAGE,
                    (VkCommandBuffer commands, VkImage source, VkImageLayout source_layout, VkImage target,
                     VkImageLayout target_layout, uint32_t count, const VkImageCopy *regions),
                    (commands, source, source_layout, target, target_layout, count, regions))
BRACKETED_INTERCEPT(CmdBlitImage, CALL_BLIT_IMAGE,
                    (VkCommandBuffer commands, VkImage source, VkImageLayout source_layout, VkImage target,
                     VkImageLayout target_layout, uint32_t count, const VkImageBlit *regions, VkFilter filter),
                    (commands, source, source_layout, target, target_layout, count, regions, filter))
BRACKETED_INTERCEPT(CmdResolveImage, CALL_RESOLVE_IMAGE,
                    (VkCommandBuffer commands, VkImage source, VkImageLayout source_layout, VkImage target,
                     VkImageLayout target_layout, uint32_t count, const VkImageResolve *regions),
                    (commands, source, source_layout, target, target_layout, count, regions))
BRACKETED_INTERCEPT(CmdCopyBufferToImage, CALL_COPY_BUFFER_TO_IMAGE,
                    (VkCommandBuffer commands, VkBuffer source, VkImage target, VkImageLayout layout, uint32_t count,
                     const VkBufferImageCopy *regions),
                    (commands, source, target, layout, count, regions))
BRACKETED_INTERCEPT(CmdCopyImageToBuffer, CALL_COPY_IMAGE_TO_BUFFER,
                    (VkCommandBuffer commands, VkImage source, VkImageLayout layout, VkBuffer target, uint32_t count,
                     const VkBufferImageCopy *regions),
                    (commands, source, layout, target, count, regions))
BRACKETED_INTERCEPT(CmdUpdateBuffer, CALL_UPDATE_BUFFER,
                    (VkCommandBuffer commands, VkBuffer target, VkDeviceSize offset, VkDeviceSize size,
                     const void *data),
                    (commands, target, offset, size, data))
BRACKETED_INTERCEPT(CmdFillBuffer, CALL_FILL_BUFFER,
                    (VkCommandBuffer commands, VkBuffer target, VkDeviceSize offset, VkDeviceSize size, uint32_t word),
                    (commands, target, offset, size, word))
BRACKETED_INTERCEPT(CmdClearColorImage, CALL_CLEAR_COLOUR_IMAGE,
                    (VkCommandBuffer commands, VkImage image, VkImageLayout layout, const VkClearColorValue *value,
                     uint32_t count, const VkImageSubresourceRange *ranges),
                    (commands, image, layout, value, count, ranges))
BRACKETED_INTERCEPT(CmdClearDepthStencilImage, CALL_CLEAR_DEPTH_IMAGE,
                    (VkCommandBuffer commands, VkImage image, VkImageLayout layout,
                     const VkClearDepthStencilValue *value, uint32_t count, const VkImageSubresourceRange *ranges),
                    (commands, image, layout, value, count, ranges))
BRACKETED_INTERCEPT(CmdClearAttachments, CALL_CLEAR_ATTACHMENTS,
                    (VkCommandBuffer commands, uint32_t count, const VkClearAttachment *attachments,
                     uint32_t area_count, const VkClearRect *areas),
                    (commands, count, attachments, area_count, areas))
BRACKETED_INTERCEPT(CmdResetQueryPool, CALL_RESET_QUERIES,
                    (VkCommandBuffer commands, VkQueryPool pool, uint32_t first, uint32_t count),
                    (commands, pool, first, count))
BRACKETED_INTERCEPT(CmdCopyQueryPoolResults, CALL_COPY_QUERIES,
                    (VkCommandBuffer commands, VkQueryPool pool, uint32_t first, uint32_t count, VkBuffer target,
                     VkDeviceSize offset, VkDeviceSize stride, VkQueryResultFlags flags),
                    (commands, pool, first, count, target, offset, stride, flags))
BRACKETED_INTERCEPT(CmdBuildAccelerationStructuresKHR, CALL_BUILD_STRUCTURES,
                    (VkCommandBuffer commands, uint32_t count, const VkAccelerationStructureBuildGeometryInfoKHR *infos,
                     const VkAccelerationStructureBuildRangeInfoKHR *const *ranges),
                    (commands, count, infos, ranges))
BRACKETED_INTERCEPT(CmdPreprocessGeneratedCommandsEXT, CALL_GENERATED_COMMANDS,
                    (VkCommandBuffer commands, const void *info, VkCommandBuffer state), (commands, info, state))
BRACKETED_INTERCEPT(CmdExecuteGeneratedCommandsEXT, CALL_GENERATED_COMMANDS,
                    (VkCommandBuffer commands, VkBool32 preprocessed, const void *info), (commands, preprocessed, info))

#define INFO_INTERCEPT(name, call, type) \
    BRACKETED_INTERCEPT(name, call, (VkCommandBuffer commands, const type *info), (commands, info))
#define SECOND_FORMS(name, call)                        \
    INFO_INTERCEPT(Cmd##name##2, call, Vk##name##Info2) \
    INFO_INTERCEPT(Cmd##name##2KHR, call, Vk##name##Info2)

SECOND_FORMS(CopyBuffer, CALL_COPY_BUFFER)
SECOND_FORMS(CopyImage, CALL_COPY_IMAGE)
SECOND_FORMS(BlitImage, CALL_BLIT_IMAGE)
SECOND_FORMS(ResolveImage, CALL_RESOLVE_IMAGE)
SECOND_FORMS(CopyBufferToImage, CALL_COPY_BUFFER_TO_IMAGE)
SECOND_FORMS(CopyImageToBuffer, CALL_COPY_IMAGE_TO_BUFFER)
INFO_INTERCEPT(CmdCopyAccelerationStructureKHR, CALL_COPY_STRUCTURE, VkCopyAccelerationStructureInfoKHR)
INFO_INTERCEPT(CmdCopyAccelerationStructureToMemoryKHR, CALL_COPY_STRUCTURE_TO_MEMORY,
               VkCopyAccelerationStructureToMemoryInfoKHR)
INFO_INTERCEPT(CmdCopyMemoryToAccelerationStructureKHR, CALL_COPY_MEMORY_TO_STRUCTURE,
               VkCopyMemoryToAccelerationStructureInfoKHR)
