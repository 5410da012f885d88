/* The Vulkan objects with which one capture times the queues: small command buffers that write timestamps, and
 * fences that tell when they have run. Not thread-safe. */
#pragma once

#include "layer/device.h"

enum stamp_kind {
    STAMP_BRACKET, /* Two command buffers, to go before and after the program's. Under a trace they hold anchors. */
    STAMP_PRESENT,
    STAMP_KIND_COUNT
};

struct stamp {
    enum stamp_kind kind;
    VkCommandBuffer commands[2];
    VkQueryPool queries;
    uint32_t first_query;
    uint32_t command_buffer_id;
    bool anchored;
};

struct result_buffer {
    VkBuffer handle;
    VkDeviceMemory memory;
};

struct stamps {
    struct device *device;
    struct trace *trace; /* NULL: no anchors. */
    struct queue_stamps *queues;
    ARRAY(VkQueryPool) query_pools;
    uint32_t queries_used;
    ARRAY(struct result_buffer) result_buffers;
    size_t fence_count;
    ARRAY(VkFence) spare_fences;
    ARRAY(VkFence) submitted_fences;
};

/* Begins a command buffer that the layer has allocated. */
bool own_commands_begin(const struct device *device, VkCommandBuffer commands, VkCommandBufferUsageFlags usage);

bool stamps_init(struct stamps *stamps, struct device *device, struct trace *trace);

/* Vulkan objects that the GPU may still be using are left to go with the device. */
void stamps_finish(struct stamps *stamps, bool gpu_is_done);

/* NULL if the queue can be timed. */
const char *stamps_obstacle(const struct device *device, const struct queue *queue);

/* Makes some ahead of need, as far as memory allows. */
void stamps_prepare(struct stamps *stamps, const struct queue *queue, uint32_t brackets, uint32_t presents);

/* These fail when memory runs out. Each fence that is taken must be returned. */
bool stamps_take(struct stamps *stamps, const struct queue *queue, enum stamp_kind kind, struct stamp *stamp);
bool stamps_take_fence(struct stamps *stamps, VkFence *fence);
void stamps_return_fence(struct stamps *stamps, VkFence fence, bool submitted);

/* A command buffer that copies `runs` to `*results`, behind the commands that write them. NULL when memory runs out. */
VkCommandBuffer stamps_copy(struct stamps *stamps, const struct queue *queue, const query_run_list *runs,
                            const uint64_t **results);

VkResult stamps_wait(const struct stamps *stamps, uint64_t deadline_ns);
bool stamps_read(const struct stamps *stamps, const struct stamp *stamp, uint64_t ticks[2]);
