/* The Vulkan loader, opened at run time, and an instance. */
#pragma once

#include "common/problem.h"

#include <vulkan/vulkan.h>

#define MAX_GPUS 16

#define LOADER_CALLS(X)         \
    X(CreateInstance)           \
    X(EnumerateInstanceVersion) \
    X(EnumerateInstanceLayerProperties)

#define VULKAN_CALLS(X)                   \
    X(DestroyInstance)                    \
    X(EnumeratePhysicalDevices)           \
    X(EnumerateDeviceExtensionProperties) \
    X(GetPhysicalDeviceProperties2)       \
    X(CreateDevice)                       \
    X(GetDeviceQueue)                     \
    X(QueueSubmit)                        \
    X(QueueWaitIdle)                      \
    X(CreateImage)                        \
    X(GetImageMemoryRequirements)         \
    X(AllocateMemory)                     \
    X(BindImageMemory)                    \
    X(CreateImageView)                    \
    X(CreateRenderPass)                   \
    X(CreateFramebuffer)                  \
    X(CreateShaderModule)                 \
    X(CreatePipelineLayout)               \
    X(CreateComputePipelines)             \
    X(CreateGraphicsPipelines)            \
    X(CreateCommandPool)                  \
    X(AllocateCommandBuffers)             \
    X(BeginCommandBuffer)                 \
    X(EndCommandBuffer)                   \
    X(CmdBeginDebugUtilsLabelEXT)         \
    X(CmdEndDebugUtilsLabelEXT)           \
    X(CmdBeginRenderPass)                 \
    X(CmdEndRenderPass)                   \
    X(CmdBindPipeline)                    \
    X(CmdPipelineBarrier)                 \
    X(CmdDispatch)                        \
    X(CmdDraw)

struct vulkan {
    PFN_vkGetInstanceProcAddr GetInstanceProcAddr;
#define VULKAN_POINTER(name) PFN_vk##name name;
    LOADER_CALLS(VULKAN_POINTER)
    VULKAN_CALLS(VULKAN_POINTER)
    VkInstance instance;
    uint32_t gpu_count;
    VkPhysicalDevice gpus[MAX_GPUS];
};

/* The loader stays open. */
bool vulkan_open(struct vulkan *vk, struct problem *problem);

/* Fails, with no instance left, where there is no GPU. */
bool vulkan_create_instance(struct vulkan *vk, struct problem *problem);
