/* An instance of its own, with a device on the first GPU. */
#pragma once

#include <stdbool.h>
#include <vulkan/vulkan.h>

enum queue_role {
    QUEUE_MAIN,
    QUEUE_ASYNC_COMPUTE,
    QUEUE_TRANSFER,
    QUEUE_SPARSE,
    QUEUE_ROLE_COUNT
};

/* Nothing is enabled unless it is asked for, and the API version is the lowest that serves. */
struct device_needs {
    bool presents;
    bool compute_only; /* The main queue is from a compute-only family, where there is one. */
    bool labels;
    bool debug_report;
    bool side_queues;  /* Also enables timeline semaphores. */
    bool sparse_queue; /* From a family that can do nothing else. */
    VkDeviceQueueCreateFlags main_queue_flags;
    bool device_group; /* Submits name their device, behind timeline values. */
    bool submit2;
    bool dynamic_rendering;
    bool every_stage;      /* Tessellation, geometry, several draws from one buffer, and buffer addresses. */
    const char *extension; /* The program exits with 77 if the GPU lacks it. */
    const char *const *required_extensions; /* Those that it needs in turn, up to a NULL. */
    const void *extension_features;
};

struct queue {
    VkQueue handle; /* Null for a side queue that the GPU lacks. */
    uint32_t family;
    VkCommandPool pool;
};

struct device {
    struct device_needs needs;
    VkInstance instance;
    VkPhysicalDevice physical;
    VkDevice handle;
    struct queue queues[QUEUE_ROLE_COUNT];
    PFN_vkCmdBeginDebugUtilsLabelEXT begin_label;
    PFN_vkCmdEndDebugUtilsLabelEXT end_label;
};

#define DEVICE_CALL(device, name) ((PFN_##name)vkGetDeviceProcAddr((device)->handle, #name))
/* For an EXT call that the headers may lack, whose type the caller declares. */
#define NEWER_CALL(device, name) ((PFN_##name)vkGetDeviceProcAddr((device)->handle, "vk" #name "EXT"))

void device_init(struct device *device, struct device_needs needs);

/* Needs `labels`. */
void device_name_object(const struct device *device, VkObjectType type, uint64_t handle, const char *name);

/* Also frees every command buffer. */
void device_finish(struct device *device);
