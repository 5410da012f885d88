#pragma once

#include "amdgpu/tracer.h"
#include "layer/instance.h"
#include "layer/sequencer.h"
#include "layer/suspensions.h"

struct queue {
    _Atomic(VkQueue) handle; /* NULL until the program gets it. */
    VkDeviceQueueCreateFlags flags;
    uint32_t family, index;
    enum queue_type type;
    uint32_t timestamp_bits;
    uint64_t command_buffers; /* Submitted so far. Guarded by the sequencer. */
};

/* What the layer can do on this device. */
struct device_abilities {
    bool presents;
    bool is_radv;
    bool calibrates;
    bool resets_queries_on_host;
    bool writes_anchors;
};

struct device {
    VkDevice handle;
    struct handle_slot *slot;
    struct device_calls next;
    PFN_vkSetDeviceLoaderData set_loader_data;
    int pid; /* A child of fork has the memory, but none of the threads. */

    struct device_abilities can;
    struct capture_device description;
    ARRAY(struct queue) queues;
    struct suspensions suspensions;
    struct sequencer sequencer;
    _Atomic uint32_t command_buffer_ids;

    /* Only on RADV. The first capture makes the buffer. */
    struct tracer tracer;
    VkBuffer anchor_buffer;
    VkDeviceMemory anchor_memory;
};

extern struct handle_map devices;

/* Takes a device, a queue or a command buffer. */
static inline struct device *device_from(const void *handle)
{
    return handle_map_find(&devices, handle);
}

#define DEVICE_LIFETIME_INTERCEPTS(X) X(DestroyDevice)
#define DEVICE_INTERCEPTS(X)   \
    X(GetDeviceQueue)          \
    X(GetDeviceQueue2)         \
    X(QueueSubmit)             \
    X(QueueSubmit2)            \
    X(QueueSubmit2KHR)         \
    X(QueueBindSparse)         \
    X(QueuePresentKHR)         \
    X(AcquireProfilingLockKHR) \
    X(DestroyPipeline)         \
    X(BeginCommandBuffer)      \
    X(CmdBeginRendering)       \
    X(CmdBeginRenderingKHR)    \
    X(CmdExecuteCommands)

DECLARE_INTERCEPT(CreateDevice)
DEVICE_LIFETIME_INTERCEPTS(DECLARE_INTERCEPT)
DEVICE_INTERCEPTS(DECLARE_INTERCEPT)
VKAPI_ATTR void VKAPI_CALL layer_DestroyShaderEXT(VkDevice handle, uint64_t shader,
                                                  const VkAllocationCallbacks *allocator);
