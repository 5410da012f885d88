/* The calls that the layer makes to what is below it. One that the driver lacks is NULL. */
#pragma once

#include <vulkan/vk_layer.h>
#include <vulkan/vulkan_core.h>
#include <xcb/xcb.h>

#include <vulkan/vulkan_xcb.h>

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
    X(CreateXcbSurfaceKHR)                          \
    X(CreateXlibSurfaceKHR)                         \
    X(DestroySurfaceKHR)

#define DEVICE_CALLS(X)            \
    X(DestroyDevice)               \
    X(GetDeviceQueue)              \
    X(GetDeviceQueue2)             \
    X(QueueSubmit)                 \
    X(QueueSubmit2)                \
    X(QueueSubmit2KHR)             \
    X(QueueBindSparse)             \
    X(QueuePresentKHR)             \
    X(AcquireProfilingLockKHR)     \
    X(DestroyPipeline)             \
    X(BeginCommandBuffer)          \
    X(EndCommandBuffer)            \
    X(CmdBeginRendering)           \
    X(CmdBeginRenderingKHR)        \
    X(CmdExecuteCommands)          \
    X(CreateCommandPool)           \
    X(DestroyCommandPool)          \
    X(AllocateCommandBuffers)      \
    X(CreateQueryPool)             \
    X(DestroyQueryPool)            \
    X(ResetQueryPoolEXT)           \
    X(GetQueryPoolResults)         \
    X(CmdResetQueryPool)           \
    X(CmdWriteTimestamp)           \
    X(CmdWriteBufferMarkerAMD)     \
    X(GetCalibratedTimestampsEXT)  \
    X(CreateFence)                 \
    X(DestroyFence)                \
    X(WaitForFences)               \
    X(CreateBuffer)                \
    X(DestroyBuffer)               \
    X(GetBufferMemoryRequirements) \
    X(AllocateMemory)              \
    X(FreeMemory)                  \
    X(BindBufferMemory)

#define DISPATCH_MEMBER(name) PFN_vk##name name;

struct instance_calls {
    PFN_vkGetInstanceProcAddr GetInstanceProcAddr;
    INSTANCE_CALLS(DISPATCH_MEMBER)
};

struct device_calls {
    PFN_vkGetDeviceProcAddr GetDeviceProcAddr;
    DEVICE_CALLS(DISPATCH_MEMBER)
    /* Newer than the oldest headers that we build with. */
    void(VKAPI_PTR *DestroyShaderEXT)(VkDevice device, uint64_t shader, const VkAllocationCallbacks *allocator);
};

static inline const void *find_in_chain(const void *chain, VkStructureType type)
{
    const VkBaseInStructure *link = chain;
    while (link && link->sType != type)
        link = link->pNext;
    return link;
}
