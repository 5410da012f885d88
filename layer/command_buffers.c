#include "layer/command_buffers.h"

#include "common/hash.h"
#include "layer/anchor_buffer.h"

#include <utlist.h>

struct command_buffer {
    VkCommandBuffer handle;
    struct command_pool *pool;
    struct command_buffer *prev, *next; /* In the pool. */
    UT_hash_handle hh;

    /* The program's own lock on the command buffer guards these. */
    bool is_secondary, is_open;
    struct anchoring *anchoring;
};

struct command_pool {
    VkCommandPool handle;
    struct command_buffer *buffers;
    UT_hash_handle hh;
};

static struct command_pool *find_pool(const struct command_buffers *table, VkCommandPool handle)
{
    struct command_pool *pool;
    HASH_FIND(hh, table->pools, &handle, sizeof(VkCommandPool), pool);
    return pool;
}

static struct command_buffer *find_locked(const struct command_buffers *table, VkCommandBuffer handle)
{
    struct command_buffer *buffer;
    HASH_FIND_PTR(table->buffers, &handle, buffer);
    return buffer;
}

static struct command_buffer *find(struct command_buffers *table, VkCommandBuffer handle)
{
    pthread_rwlock_rdlock(&table->lock);
    struct command_buffer *buffer = find_locked(table, handle);
    pthread_rwlock_unlock(&table->lock);
    return buffer;
}

static void close_recording(struct command_buffers *table, struct command_buffer *buffer)
{
    if (buffer->is_open)
        table->open_count--;
    buffer->is_open = false;
}

static void forget_recording(struct command_buffers *table, struct command_buffer *buffer)
{
    close_recording(table, buffer);
    if (buffer->anchoring)
        table->anchored_count--;
    anchoring_destroy(buffer->anchoring);
    buffer->anchoring = NULL;
}

static void remove_buffer(struct command_buffers *table, VkCommandBuffer handle)
{
    struct command_buffer *buffer = find_locked(table, handle);
    if (!buffer)
        return;
    forget_recording(table, buffer);
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it cannot see that an empty table finds nothing. */
    HASH_DEL(table->buffers, buffer);
    DL_DELETE(buffer->pool->buffers, buffer);
    free(buffer);
}

void command_buffers_init(struct command_buffers *table)
{
    /* Threads that record must not keep one that allocates waiting. */
    *table = (struct command_buffers){.lock = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP};
}

void command_buffers_finish(struct command_buffers *table)
{
    for (struct command_buffer *buffer = table->buffers; buffer; buffer = buffer->hh.next)
        forget_recording(table, buffer);
    HASH_FREE_ALL(table->buffers);
    HASH_FREE_ALL(table->pools);
}

struct anchoring *command_buffers_find_anchoring(struct command_buffers *table, VkCommandBuffer commands)
{
    const struct command_buffer *buffer = find(table, commands);
    return buffer ? buffer->anchoring : NULL;
}

bool command_buffers_follow_labels(struct command_buffers *table, VkCommandBuffer commands, struct queue_labels *labels)
{
    const struct anchoring *anchoring = command_buffers_find_anchoring(table, commands);
    queue_labels_follow(labels, anchoring ? &anchoring->labels : NULL);
    return anchoring != NULL;
}

/* Protected commands may not write to the anchor buffer. */
static bool can_hold_anchors(const struct device *device, const VkCommandPoolCreateInfo *info)
{
    if (!device->sequencer.can_anchor || (info->flags & VK_COMMAND_POOL_CREATE_PROTECTED_BIT))
        return false;
    ARRAY_FOR_EACH (queue, &device->queues)
        if (queue->family == info->queueFamilyIndex)
            return queue_is_traced(queue);
    return false;
}

VKAPI_ATTR VkResult VKAPI_CALL layer_CreateCommandPool(VkDevice handle, const VkCommandPoolCreateInfo *info,
                                                       const VkAllocationCallbacks *allocator, VkCommandPool *created)
{
    struct device *device = device_from(handle);
    struct command_buffers *table = &device->command_buffers;
    VkResult result = device->next.CreateCommandPool(handle, info, allocator, created);
    if (result != VK_SUCCESS || !can_hold_anchors(device, info))
        return result;
    struct command_pool *pool;
    pthread_rwlock_wrlock(&table->lock);
    HASH_ADD_NEW(table->pools, handle, *created, pool);
    pthread_rwlock_unlock(&table->lock);
    if (!pool)
        device->tracer.texts.lost_some = true;
    return result;
}

VKAPI_ATTR void VKAPI_CALL layer_DestroyCommandPool(VkDevice handle, VkCommandPool destroyed,
                                                    const VkAllocationCallbacks *allocator)
{
    struct device *device = device_from(handle);
    struct command_buffers *table = &device->command_buffers;
    pthread_rwlock_wrlock(&table->lock);
    struct command_pool *pool = find_pool(table, destroyed);
    if (pool) {
        struct command_buffer *buffer, *following;
        DL_FOREACH_SAFE (pool->buffers, buffer, following)
            remove_buffer(table, buffer->handle);
        HASH_DEL(table->pools, pool);
    }
    pthread_rwlock_unlock(&table->lock);
    free(pool);
    device->next.DestroyCommandPool(handle, destroyed, allocator);
}

VKAPI_ATTR VkResult VKAPI_CALL layer_AllocateCommandBuffers(VkDevice handle, const VkCommandBufferAllocateInfo *info,
                                                            VkCommandBuffer *allocated)
{
    struct device *device = device_from(handle);
    struct command_buffers *table = &device->command_buffers;
    VkResult result = device->next.AllocateCommandBuffers(handle, info, allocated);
    if (result != VK_SUCCESS)
        return result;
    pthread_rwlock_wrlock(&table->lock);
    struct command_pool *pool = find_pool(table, info->commandPool);
    for (uint32_t i = 0; pool && i < info->commandBufferCount; i++) {
        struct command_buffer *buffer;
        HASH_ADD_NEW(table->buffers, handle, allocated[i], buffer);
        if (!buffer) {
            device->tracer.texts.lost_some = true;
            continue;
        }
        buffer->pool = pool;
        buffer->is_secondary = info->level == VK_COMMAND_BUFFER_LEVEL_SECONDARY;
        DL_APPEND(pool->buffers, buffer);
    }
    pthread_rwlock_unlock(&table->lock);
    return result;
}

VKAPI_ATTR void VKAPI_CALL layer_FreeCommandBuffers(VkDevice handle, VkCommandPool pool, uint32_t count,
                                                    const VkCommandBuffer *freed)
{
    struct device *device = device_from(handle);
    pthread_rwlock_wrlock(&device->command_buffers.lock);
    for (uint32_t i = 0; i < count; i++)
        remove_buffer(&device->command_buffers, freed[i]);
    pthread_rwlock_unlock(&device->command_buffers.lock);
    device->next.FreeCommandBuffers(handle, pool, count, freed);
}

/* A recording has anchors from its start to its end or not at all, whatever becomes of the capture meanwhile. */
static void begin_recording(struct device *device, VkCommandBuffer commands, VkCommandBufferUsageFlags usage)
{
    struct command_buffers *table = &device->command_buffers;
    struct command_buffer *buffer = find(table, commands);
    if (!buffer)
        return;
    forget_recording(table, buffer);
    if (!device->sequencer.wants_anchors)
        return;
    bool continues_pass = buffer->is_secondary && (usage & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT);
    if (anchor_buffer_prepare(device, &(struct problem){0}))
        buffer->anchoring = anchoring_create(device, commands, buffer->is_secondary, continues_pass);
    if (!buffer->anchoring) {
        device->tracer.texts.lost_some = true;
        return;
    }
    buffer->is_open = true;
    table->open_count++;
    table->anchored_count++;
}

VKAPI_ATTR VkResult VKAPI_CALL layer_BeginCommandBuffer(VkCommandBuffer commands, const VkCommandBufferBeginInfo *info)
{
    struct device *device = device_from(commands);
    if (device->suspensions.in_use)
        suspensions_forget(&device->suspensions, commands);
    VkResult result = device->next.BeginCommandBuffer(commands, info);
    if (result == VK_SUCCESS && (device->sequencer.wants_anchors || device->command_buffers.anchored_count))
        begin_recording(device, commands, info->flags);
    return result;
}

VKAPI_ATTR VkResult VKAPI_CALL layer_EndCommandBuffer(VkCommandBuffer commands)
{
    struct device *device = device_from(commands);
    struct command_buffers *table = &device->command_buffers;
    struct command_buffer *buffer = table->open_count ? find(table, commands) : NULL;
    if (buffer) {
        anchoring_end_recording(buffer->anchoring);
        close_recording(table, buffer);
    }
    return device->next.EndCommandBuffer(commands);
}

VKAPI_ATTR void VKAPI_CALL layer_CmdExecuteCommands(VkCommandBuffer commands, uint32_t count,
                                                    const VkCommandBuffer *secondaries)
{
    struct device *device = device_from(commands);
    struct anchoring *anchoring = anchoring_of(&device->command_buffers, commands);
    bool in_chain = suspensions_note_secondaries(&device->suspensions, commands, count, secondaries);
    /* The first of them may resume what another command buffer suspended. */
    if (anchoring && (!in_chain || anchoring->has_acted))
        anchoring_before_secondaries(anchoring);
    device->next.CmdExecuteCommands(commands, count, secondaries);
    if (anchoring && in_chain)
        anchoring_end_pass_call(anchoring, suspensions_after(&device->suspensions, commands, false) ? PASS_SUSPENDED
                                                                                                    : OUTSIDE_PASS);
}
