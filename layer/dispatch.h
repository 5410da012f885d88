/* The calls that the layer makes to what is below it. One that the driver lacks is NULL. */
#pragma once

#include <vulkan/vk_layer.h>
#include <vulkan/vulkan_core.h>
#include <xcb/xcb.h>

#include <vulkan/vulkan_xcb.h>

struct wl_display;
struct wl_surface;
#include <vulkan/vulkan_wayland.h>

/* Xlib's names, without its headers. */
typedef struct _XDisplay Display;
typedef unsigned long Window, VisualID;
#include <vulkan/vulkan_xlib.h>

#define INSTANCE_CALLS(X)                           \
    X(DestroyInstance)                              \
    X(EnumerateDeviceExtensionProperties)           \
    X(GetPhysicalDeviceProperties)                  \
    X(GetPhysicalDeviceProperties2KHR)              \
    X(GetPhysicalDeviceQueueFamilyProperties)       \
    X(GetPhysicalDeviceCalibrateableTimeDomainsEXT) \
    X(GetPhysicalDeviceMemoryProperties)            \
    X(GetPhysicalDeviceFeatures2)                   \
    X(GetPhysicalDeviceFeatures2KHR)                \
    X(CreateXcbSurfaceKHR)                          \
    X(CreateXlibSurfaceKHR)                         \
    X(CreateWaylandSurfaceKHR)                      \
    X(DestroySurfaceKHR)

#define COMMAND_BUFFER_INTERCEPTS(X) \
    X(CreateCommandPool)             \
    X(DestroyCommandPool)            \
    X(AllocateCommandBuffers)        \
    X(FreeCommandBuffers)            \
    X(BeginCommandBuffer)            \
    X(EndCommandBuffer)              \
    X(CmdExecuteCommands)

#define PIPELINE_INTERCEPTS(X)      \
    X(CreateShaderModule)           \
    X(DestroyShaderModule)          \
    X(CreateGraphicsPipelines)      \
    X(CreateComputePipelines)       \
    X(CreateRayTracingPipelinesKHR) \
    X(DestroyPipeline)              \
    X(CmdBindPipeline)              \
    X(SetDebugUtilsObjectNameEXT)

#define DISPATCH_INTERCEPTS(X) \
    X(CmdDispatch)             \
    X(CmdDispatchBase)         \
    X(CmdDispatchBaseKHR)      \
    X(CmdDispatchIndirect)     \
    X(CmdTraceRaysKHR)         \
    X(CmdTraceRaysIndirectKHR) \
    X(CmdTraceRaysIndirect2KHR)

#define LABEL_INTERCEPTS(X)         \
    X(CmdBeginDebugUtilsLabelEXT)   \
    X(CmdEndDebugUtilsLabelEXT)     \
    X(CmdInsertDebugUtilsLabelEXT)  \
    X(QueueBeginDebugUtilsLabelEXT) \
    X(QueueEndDebugUtilsLabelEXT)   \
    X(QueueInsertDebugUtilsLabelEXT)

#define BARRIER_INTERCEPTS(X) \
    X(CmdPipelineBarrier)     \
    X(CmdPipelineBarrier2)    \
    X(CmdPipelineBarrier2KHR) \
    X(CmdWaitEvents)          \
    X(CmdWaitEvents2)         \
    X(CmdWaitEvents2KHR)

#define PASS_INTERCEPTS(X)    \
    X(CreateRenderPass)       \
    X(CreateRenderPass2)      \
    X(CreateRenderPass2KHR)   \
    X(CmdBeginRenderPass)     \
    X(CmdBeginRenderPass2)    \
    X(CmdBeginRenderPass2KHR) \
    X(CmdNextSubpass)         \
    X(CmdNextSubpass2)        \
    X(CmdNextSubpass2KHR)     \
    X(CmdEndRenderPass)       \
    X(CmdEndRenderPass2)      \
    X(CmdEndRenderPass2KHR)   \
    X(CmdBeginRendering)      \
    X(CmdBeginRenderingKHR)   \
    X(CmdEndRendering)        \
    X(CmdEndRenderingKHR)

#define TRANSFER_INTERCEPTS(X)                 \
    X(CmdCopyBuffer)                           \
    X(CmdCopyBuffer2)                          \
    X(CmdCopyBuffer2KHR)                       \
    X(CmdCopyImage)                            \
    X(CmdCopyImage2)                           \
    X(CmdCopyImage2KHR)                        \
    X(CmdBlitImage)                            \
    X(CmdBlitImage2)                           \
    X(CmdBlitImage2KHR)                        \
    X(CmdCopyBufferToImage)                    \
    X(CmdCopyBufferToImage2)                   \
    X(CmdCopyBufferToImage2KHR)                \
    X(CmdCopyImageToBuffer)                    \
    X(CmdCopyImageToBuffer2)                   \
    X(CmdCopyImageToBuffer2KHR)                \
    X(CmdResolveImage)                         \
    X(CmdResolveImage2)                        \
    X(CmdResolveImage2KHR)                     \
    X(CmdUpdateBuffer)                         \
    X(CmdFillBuffer)                           \
    X(CmdClearColorImage)                      \
    X(CmdClearDepthStencilImage)               \
    X(CmdClearAttachments)                     \
    X(CmdResetQueryPool)                       \
    X(CmdCopyQueryPoolResults)                 \
    X(CmdBuildAccelerationStructuresKHR)       \
    X(CmdCopyAccelerationStructureKHR)         \
    X(CmdCopyAccelerationStructureToMemoryKHR) \
    X(CmdCopyMemoryToAccelerationStructureKHR)

#define QUEUE_INTERCEPTS(X) \
    X(GetDeviceQueue)       \
    X(GetDeviceQueue2)      \
    X(QueueSubmit)          \
    X(QueueSubmit2)         \
    X(QueueSubmit2KHR)      \
    X(QueueBindSparse)      \
    X(QueuePresentKHR)      \
    X(AcquireProfilingLockKHR)

#define DEVICE_INTERCEPTS(X)     \
    COMMAND_BUFFER_INTERCEPTS(X) \
    PIPELINE_INTERCEPTS(X)       \
    DISPATCH_INTERCEPTS(X)       \
    LABEL_INTERCEPTS(X)          \
    BARRIER_INTERCEPTS(X)        \
    PASS_INTERCEPTS(X)           \
    TRANSFER_INTERCEPTS(X)       \
    QUEUE_INTERCEPTS(X)

/* Only under STATE_CALLS. */
#define STATE_INTERCEPTS(X)     \
    X(CmdBindDescriptorSets)    \
    X(CmdBindIndexBuffer)       \
    X(CmdBindVertexBuffers)     \
    X(CmdBindVertexBuffers2)    \
    X(CmdBindVertexBuffers2EXT) \
    X(CmdBeginQuery)            \
    X(CmdEndQuery)              \
    X(CmdWriteTimestamp)        \
    X(CmdWriteTimestamp2)       \
    X(CmdWriteTimestamp2KHR)    \
    X(CmdPushConstants)         \
    X(CmdSetViewport)           \
    X(CmdSetScissor)            \
    X(CmdSetLineWidth)          \
    X(CmdSetDepthBias)          \
    X(CmdSetBlendConstants)     \
    X(CmdSetDepthBounds)        \
    X(CmdSetStencilCompareMask) \
    X(CmdSetStencilWriteMask)   \
    X(CmdSetStencilReference)

/* The layer offers these itself, so they need not exist below. */
#define DEBUG_MARKER_INTERCEPTS(X) \
    X(CmdDebugMarkerBeginEXT)      \
    X(CmdDebugMarkerEndEXT)        \
    X(CmdDebugMarkerInsertEXT)     \
    X(DebugMarkerSetObjectNameEXT) \
    X(DebugMarkerSetObjectTagEXT)

/* VkShaderCreateInfoEXT */
struct shader_create_info {
    VkStructureType type;
    const void *next;
    VkFlags flags, stage, next_stages;
    uint32_t is_spirv;
    size_t code_bytes;
    const void *code;
    const char *entry_point;
    uint32_t set_count;
    const void *sets;
    uint32_t push_range_count;
    const void *push_ranges, *specialisation;
};

/* Newer than the oldest headers that we build with. */
#define NEWER_INTERCEPTS(X)                                                                                       \
    X(CreateShadersEXT, VkResult, VkDevice handle, uint32_t count, const struct shader_create_info *infos,        \
      const VkAllocationCallbacks *allocator, uint64_t *shaders)                                                  \
    X(DestroyShaderEXT, void, VkDevice handle, uint64_t shader, const VkAllocationCallbacks *allocator)           \
    X(CmdBindShadersEXT, void, VkCommandBuffer commands, uint32_t count, const VkShaderStageFlagBits *stages,     \
      const uint64_t *shaders)                                                                                    \
    X(CmdEndRendering2EXT, void, VkCommandBuffer commands, const void *info)                                      \
    X(CmdEndRendering2KHR, void, VkCommandBuffer commands, const void *info)                                      \
    X(CmdPreprocessGeneratedCommandsEXT, void, VkCommandBuffer commands, const void *info, VkCommandBuffer state) \
    X(CmdExecuteGeneratedCommandsEXT, void, VkCommandBuffer commands, VkBool32 preprocessed, const void *info)

#define DEVICE_CALLS(X)                     \
    DEVICE_INTERCEPTS(X)                    \
    DEBUG_MARKER_INTERCEPTS(X)              \
    STATE_INTERCEPTS(X)                     \
    X(DestroyDevice)                        \
    X(CreateQueryPool)                      \
    X(DestroyQueryPool)                     \
    X(ResetQueryPoolEXT)                    \
    X(GetQueryPoolResults)                  \
    X(GetRayTracingShaderGroupHandlesKHR)   \
    X(GetRayTracingShaderGroupStackSizeKHR) \
    X(CmdWriteBufferMarkerAMD)              \
    X(GetCalibratedTimestampsEXT)           \
    X(CreateFence)                          \
    X(DestroyFence)                         \
    X(WaitForFences)                        \
    X(CreateBuffer)                         \
    X(DestroyBuffer)                        \
    X(GetBufferMemoryRequirements)          \
    X(AllocateMemory)                       \
    X(MapMemory)                            \
    X(FreeMemory)                           \
    X(BindBufferMemory)

#define DISPATCH_MEMBER(name) PFN_vk##name name;
#define NEWER_DISPATCH_MEMBER(name, result, ...) result(VKAPI_PTR *name)(__VA_ARGS__);

struct instance_calls {
    PFN_vkGetInstanceProcAddr GetInstanceProcAddr;
    INSTANCE_CALLS(DISPATCH_MEMBER)
};

struct device_calls {
    PFN_vkGetDeviceProcAddr GetDeviceProcAddr;
    DEVICE_CALLS(DISPATCH_MEMBER)
    NEWER_INTERCEPTS(NEWER_DISPATCH_MEMBER)
};

static inline const void *find_in_chain(const void *chain, VkStructureType type)
{
    const VkBaseInStructure *link = chain;
    while (link && link->sType != type)
        link = link->pNext;
    return link;
}
