#include "layer/stamps.h"

#include "common/clock.h"
#include "gpu/marker.h"
#include "layer/anchor_buffer.h"

#include <stdlib.h>
#include <string.h>

#define QUERIES_PER_POOL 256
#define RESULTS_PER_BUFFER 4096

struct queue_stamps {
    VkCommandPool pool;
    ARRAY(struct stamp) spare[STAMP_KIND_COUNT];
    VkBuffer result_buffer; /* Each queue has its own, since no other may use it. */
    uint64_t *results;
    size_t results_used, result_capacity;
};

static uint32_t stamp_length(enum stamp_kind kind)
{
    return kind == STAMP_BRACKET ? 2 : 1;
}

bool stamps_init(struct stamps *stamps, struct device *device, struct trace *trace)
{
    *stamps = (struct stamps){.device = device, .trace = trace, .queries_used = QUERIES_PER_POOL};
    stamps->queues = calloc(device->queues.count, sizeof(struct queue_stamps));
    return stamps->queues != NULL;
}

void stamps_finish(struct stamps *stamps, bool gpu_is_done)
{
    const struct device *device = stamps->device;
    for (size_t i = 0; stamps->queues && i < device->queues.count; i++) {
        if (gpu_is_done && stamps->queues[i].pool)
            device->next.DestroyCommandPool(device->handle, stamps->queues[i].pool, NULL);
        for (unsigned kind = 0; kind < STAMP_KIND_COUNT; kind++)
            free(stamps->queues[i].spare[kind].items);
    }
    ARRAY_FOR_EACH (fence, &stamps->spare_fences)
        device->next.DestroyFence(device->handle, *fence, NULL);
    if (gpu_is_done) {
        ARRAY_FOR_EACH (fence, &stamps->submitted_fences)
            device->next.DestroyFence(device->handle, *fence, NULL);
        ARRAY_FOR_EACH (pool, &stamps->query_pools)
            device->next.DestroyQueryPool(device->handle, *pool, NULL);
        ARRAY_FOR_EACH (buffer, &stamps->result_buffers) {
            device->next.DestroyBuffer(device->handle, buffer->handle, NULL);
            device->next.FreeMemory(device->handle, buffer->memory, NULL);
        }
    }
    free(stamps->result_buffers.items);
    free(stamps->queues);
    free(stamps->query_pools.items);
    free(stamps->spare_fences.items);
    free(stamps->submitted_fences.items);
}

const char *stamps_obstacle(const struct device *device, const struct queue *queue)
{
    if (!queue->timestamp_bits || queue->type == QUEUE_OTHER)
        return "the queue writes no timestamps";
    if (queue->type == QUEUE_TRANSFER && !device->can.resets_queries_on_host)
        return "a transfer queue is timed only with the hostQueryReset feature";
    return NULL;
}

static bool take_queries(struct stamps *stamps, struct stamp *stamp)
{
    const struct device *device = stamps->device;
    if (stamps->queries_used + stamp_length(stamp->kind) > QUERIES_PER_POOL) {
        VkQueryPoolCreateInfo info = {
            .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
            .queryType = VK_QUERY_TYPE_TIMESTAMP,
            .queryCount = QUERIES_PER_POOL,
        };
        VkQueryPool pool;
        if (!ARRAY_RESERVE(&stamps->query_pools, 1) ||
            device->next.CreateQueryPool(device->handle, &info, NULL, &pool) != VK_SUCCESS)
            return false;
        if (device->can.resets_queries_on_host)
            device->next.ResetQueryPoolEXT(device->handle, pool, 0, QUERIES_PER_POOL);
        stamps->query_pools.items[stamps->query_pools.count++] = pool;
        stamps->queries_used = 0;
    }
    stamp->queries = stamps->query_pools.items[stamps->query_pools.count - 1];
    stamp->first_query = stamps->queries_used;
    stamps->queries_used += stamp_length(stamp->kind);
    return true;
}

static bool allocate_commands(const struct device *device, const struct queue *queue, struct queue_stamps *own,
                              uint32_t count, VkCommandBuffer *commands)
{
    VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .queueFamilyIndex = queue->family};
    if (!own->pool && device->next.CreateCommandPool(device->handle, &pool, NULL, &own->pool) != VK_SUCCESS) {
        own->pool = VK_NULL_HANDLE;
        return false;
    }
    VkCommandBufferAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandPool = own->pool,
        .commandBufferCount = count,
    };
    return device->next.AllocateCommandBuffers(device->handle, &info, commands) == VK_SUCCESS;
}

bool own_commands_begin(const struct device *device, VkCommandBuffer commands, VkCommandBufferUsageFlags usage)
{
    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, .flags = usage};
    /* The loader's callback for this takes a lock that vkDestroyDevice holds while it waits for our worker. */
    memcpy(commands, device->handle, sizeof(void *));
    return device->next.BeginCommandBuffer(commands, &begin) == VK_SUCCESS;
}

static bool record(const struct stamps *stamps, const struct queue *queue, const struct stamp *stamp, uint32_t part)
{
    const struct device *device = stamps->device;
    VkCommandBuffer commands = stamp->commands[part];
    if (!own_commands_begin(device, commands, 0))
        return false;

    bool opens = stamp->kind == STAMP_BRACKET && part == 0;
    if (part == 0 && !device->can.resets_queries_on_host)
        device->next.CmdResetQueryPool(commands, stamp->queries, stamp->first_query, stamp_length(stamp->kind));
    if (stamp->anchored && !opens)
        anchor_record(device, commands, ANCHOR_COMMAND_BUFFER_END, trace_anchor_tag(stamps->trace));
    device->next.CmdWriteTimestamp(commands,
                                   opens ? VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT : VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT,
                                   stamp->queries, stamp->first_query + part);
    if (stamp->anchored && opens)
        anchor_record(device, commands, ANCHOR_COMMAND_BUFFER_BEGIN,
                      trace_anchor_tag(stamps->trace) | FIELD(MARKER_COMMAND_BUFFER_ID, stamp->command_buffer_id) |
                          FIELD(MARKER_QUEUE_FAMILY, queue->family));
    return device->next.EndCommandBuffer(commands) == VK_SUCCESS;
}

static bool add_spare(struct stamps *stamps, const struct queue *queue, enum stamp_kind kind)
{
    struct device *device = stamps->device;
    struct queue_stamps *own = &stamps->queues[queue - device->queues.items];
    struct stamp stamp = {.kind = kind};
    if (kind == STAMP_BRACKET) {
        stamp.anchored = stamps->trace && queue_is_traced(queue);
        /* The upper half of the ids is the editor's, for work that we did not bracket. */
        uint32_t index = device->command_buffer_ids++ % (MARKER_COMMAND_BUFFER_INDEX_LIMIT / 2) + 1;
        stamp.command_buffer_id = marker_command_buffer_id(index);
    }
    return take_queries(stamps, &stamp) && allocate_commands(device, queue, own, stamp_length(kind), stamp.commands) &&
           record(stamps, queue, &stamp, 0) && (kind != STAMP_BRACKET || record(stamps, queue, &stamp, 1)) &&
           ARRAY_PUSH(&own->spare[kind], stamp);
}

static bool add_spare_fence(struct stamps *stamps)
{
    const struct device *device = stamps->device;
    VkFenceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    VkFence fence;
    /* Both lists have room for every fence, so that returning one cannot fail. */
    size_t count = stamps->fence_count + 1;
    if (!ARRAY_RESERVE(&stamps->spare_fences, count) || !ARRAY_RESERVE(&stamps->submitted_fences, count) ||
        device->next.CreateFence(device->handle, &info, NULL, &fence) != VK_SUCCESS)
        return false;
    stamps->fence_count = count;
    stamps_return_fence(stamps, fence, false);
    return true;
}

void stamps_prepare(struct stamps *stamps, const struct queue *queue, uint32_t brackets, uint32_t presents)
{
    if (stamps_obstacle(stamps->device, queue))
        return;
    for (uint32_t i = 0; i < brackets + presents; i++)
        if (!add_spare(stamps, queue, i < brackets ? STAMP_BRACKET : STAMP_PRESENT) || !add_spare_fence(stamps))
            return;
}

bool stamps_take(struct stamps *stamps, const struct queue *queue, enum stamp_kind kind, struct stamp *stamp)
{
    struct queue_stamps *own = &stamps->queues[queue - stamps->device->queues.items];
    if (!own->spare[kind].count && !add_spare(stamps, queue, kind))
        return false;
    *stamp = own->spare[kind].items[--own->spare[kind].count];
    return true;
}

bool stamps_take_fence(struct stamps *stamps, VkFence *fence)
{
    if (!stamps->spare_fences.count && !add_spare_fence(stamps))
        return false;
    *fence = stamps->spare_fences.items[--stamps->spare_fences.count];
    return true;
}

void stamps_return_fence(struct stamps *stamps, VkFence fence, bool submitted)
{
    if (submitted)
        stamps->submitted_fences.items[stamps->submitted_fences.count++] = fence;
    else
        stamps->spare_fences.items[stamps->spare_fences.count++] = fence;
}

static bool add_result_buffer(struct stamps *stamps, struct queue_stamps *own, size_t capacity)
{
    const struct device *device = stamps->device;
    VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = capacity * sizeof(uint64_t),
        .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT,
    };
    VkBuffer handle;
    if (!ARRAY_RESERVE(&stamps->result_buffers, 1) ||
        device->next.CreateBuffer(device->handle, &info, NULL, &handle) != VK_SUCCESS)
        return false;
    struct result_buffer *buffer = &stamps->result_buffers.items[stamps->result_buffers.count++];
    *buffer = (struct result_buffer){.handle = handle};

    VkMemoryRequirements needs;
    device->next.GetBufferMemoryRequirements(device->handle, handle, &needs);
    VkMemoryAllocateInfo allocation = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
        .allocationSize = needs.size,
        .memoryTypeIndex = __builtin_ctz(needs.memoryTypeBits & device->can.host_memory_types),
    };
    VkDeviceMemory memory;
    if (device->next.AllocateMemory(device->handle, &allocation, NULL, &memory) != VK_SUCCESS)
        return false;
    buffer->memory = memory;
    void *mapped;
    if (device->next.BindBufferMemory(device->handle, handle, memory, 0) != VK_SUCCESS ||
        device->next.MapMemory(device->handle, memory, 0, VK_WHOLE_SIZE, 0, &mapped) != VK_SUCCESS)
        return false;
    own->result_buffer = handle;
    own->results = memset(mapped, 0, info.size);
    own->results_used = 0;
    own->result_capacity = capacity;
    return true;
}

VkCommandBuffer stamps_copy(struct stamps *stamps, const struct queue *queue, const query_run_list *runs,
                            const uint64_t **results)
{
    const struct device *device = stamps->device;
    struct queue_stamps *own = &stamps->queues[queue - device->queues.items];
    size_t count = 0;
    ARRAY_FOR_EACH (run, runs)
        count += run->count;
    VkCommandBuffer commands;
    if ((own->results_used + count > own->result_capacity &&
         !add_result_buffer(stamps, own, count > RESULTS_PER_BUFFER ? count : RESULTS_PER_BUFFER)) ||
        !allocate_commands(device, queue, own, 1, &commands) || !own_commands_begin(device, commands, 0))
        return VK_NULL_HANDLE;

    *results = own->results + own->results_used;
    ARRAY_FOR_EACH (run, runs) {
        device->next.CmdCopyQueryPoolResults(commands, run->pool, run->first, run->count, own->result_buffer,
                                             own->results_used * sizeof(uint64_t), sizeof(uint64_t),
                                             VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
        own->results_used += run->count;
    }
    VkMemoryBarrier to_host = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_TRANSFER_WRITE_BIT,
                               VK_ACCESS_HOST_READ_BIT};
    device->next.CmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                                    &to_host, 0, NULL, 0, NULL);
    return device->next.EndCommandBuffer(commands) == VK_SUCCESS ? commands : VK_NULL_HANDLE;
}

VkResult stamps_wait(const struct stamps *stamps, uint64_t deadline_ns)
{
    const struct device *device = stamps->device;
    if (!stamps->submitted_fences.count)
        return VK_SUCCESS;
    return device->next.WaitForFences(device->handle, stamps->submitted_fences.count, stamps->submitted_fences.items,
                                      VK_TRUE, clock_until_ns(deadline_ns));
}

bool stamps_read(const struct stamps *stamps, const struct stamp *stamp, uint64_t ticks[2])
{
    const struct device *device = stamps->device;
    uint32_t count = stamp_length(stamp->kind);
    return device->next.GetQueryPoolResults(device->handle, stamp->queries, stamp->first_query, count,
                                            count * sizeof(uint64_t), ticks, sizeof(uint64_t),
                                            VK_QUERY_RESULT_64_BIT) == VK_SUCCESS;
}
