#include "layer/submit_plan.h"

#include <string.h>

#define PROTECTED_OBSTACLE "protected submits are not timed"

/* A command buffer to submit, and the one of the program's whose device mask it takes. */
struct placed {
    VkCommandBuffer commands;
    uint32_t source;
};

/* Reads `count` handles that are `stride` bytes apart. Returns how many it placed: at most three for each. */
static uint32_t place_stamps(struct timed_call *call, const VkCommandBuffer *first, size_t stride, uint32_t count,
                             const char *obstacle, struct placed *placed)
{
    struct device *device = call->timing->stamps.device;
    VkCommandBuffer closing = VK_NULL_HANDLE;
    bool suspended = false;
    uint32_t placed_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        VkCommandBuffer commands = *(const VkCommandBuffer *)((const char *)first + i * stride);
        if (!suspended) {
            const struct stamp *stamp =
                timed_call_add_work(call, QUEUE_EVENT_COMMAND_BUFFER, (uintptr_t)commands, i, obstacle);
            closing = stamp ? stamp->commands[1] : VK_NULL_HANDLE;
            if (stamp)
                placed[placed_count++] = (struct placed){stamp->commands[0], i};
            if (stamp && stamp->anchored)
                queue_labels_publish(&call->queue->labels, &device->tracer.texts,
                                     opening_script_id(stamp->command_buffer_id));
        }
        bool has_anchors = command_buffers_follow_labels(&device->command_buffers, commands, &call->queue->labels);
        call->recorded_unarmed += !has_anchors && queue_is_traced(call->queue);
        placed[placed_count++] = (struct placed){commands, i};
        suspended = suspensions_after(&device->suspensions, commands, suspended);
        if (closing && (!suspended || i + 1 == count))
            placed[placed_count++] = (struct placed){closing, i};
    }
    return placed_count;
}

void plan_semaphores(struct timed_call *call, enum queue_event_type type, uint32_t count, const VkSemaphore *semaphores)
{
    for (uint32_t i = 0; i < count; i++)
        timed_call_add_semaphore(call, type, semaphores[i]);
}

static size_t size_of_submit_extension(VkStructureType type)
{
    switch (type) {
    case VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO:
        return sizeof(VkDeviceGroupSubmitInfo);
    case VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO:
        return sizeof(VkTimelineSemaphoreSubmitInfo);
    case VK_STRUCTURE_TYPE_PROTECTED_SUBMIT_INFO:
        return sizeof(VkProtectedSubmitInfo);
    case VK_STRUCTURE_TYPE_PERFORMANCE_QUERY_SUBMIT_INFO_KHR:
        return sizeof(VkPerformanceQuerySubmitInfoKHR);
    default:
        return 0;
    }
}

/* The program's chain is read-only, so it is copied as far as the device masks. NULL if a link's size is unknown. */
static VkDeviceGroupSubmitInfo *copy_device_group(struct timed_call *call, VkSubmitInfo *batch)
{
    for (VkBaseOutStructure *link = (VkBaseOutStructure *)batch; link->pNext; link = link->pNext) {
        size_t size = size_of_submit_extension(link->pNext->sType);
        void *copy = size ? timed_call_allocate(call, 1, size) : NULL;
        if (!copy)
            return NULL;
        link->pNext = memcpy(copy, link->pNext, size);
        if (link->pNext->sType == VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO)
            return copy;
    }
    return NULL;
}

static void plan_commands(struct timed_call *call, VkSubmitInfo *batch)
{
    const VkProtectedSubmitInfo *protection = find_in_chain(batch, VK_STRUCTURE_TYPE_PROTECTED_SUBMIT_INFO);
    const char *obstacle = protection && protection->protectedSubmit ? PROTECTED_OBSTACLE : NULL;
    VkDeviceGroupSubmitInfo *group = NULL;
    if (find_in_chain(batch, VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO)) {
        group = copy_device_group(call, batch);
        obstacle = group ? obstacle : "a submit has device masks behind an unknown extension";
    }

    size_t most = 3 * (size_t)batch->commandBufferCount;
    struct placed *placed = timed_call_allocate(call, most, sizeof(*placed));
    VkCommandBuffer *commands = timed_call_allocate(call, most, sizeof(VkCommandBuffer));
    uint32_t *masks = timed_call_allocate(call, most, sizeof(*masks));
    if (!placed || !commands || !masks)
        return;
    uint32_t count = place_stamps(call, batch->pCommandBuffers, sizeof(VkCommandBuffer), batch->commandBufferCount,
                                  obstacle, placed);
    for (uint32_t i = 0; i < count; i++) {
        commands[i] = placed[i].commands;
        masks[i] = group && placed[i].source < group->commandBufferCount
                       ? group->pCommandBufferDeviceMasks[placed[i].source]
                       : 1;
    }
    batch->commandBufferCount = count;
    batch->pCommandBuffers = commands;
    if (group) {
        group->commandBufferCount = count;
        group->pCommandBufferDeviceMasks = masks;
    }
}

const VkSubmitInfo *plan_submit(struct timed_call *call, uint32_t count, const VkSubmitInfo *batches)
{
    VkSubmitInfo *planned = timed_call_allocate(call, count, sizeof(*planned));
    for (uint32_t i = 0; planned && i < count; i++) {
        planned[i] = batches[i];
        plan_semaphores(call, QUEUE_EVENT_WAIT, batches[i].waitSemaphoreCount, batches[i].pWaitSemaphores);
        plan_commands(call, &planned[i]);
        plan_semaphores(call, QUEUE_EVENT_SIGNAL, batches[i].signalSemaphoreCount, batches[i].pSignalSemaphores);
    }
    return planned;
}

static void plan_commands2(struct timed_call *call, VkSubmitInfo2 *batch)
{
    const VkCommandBufferSubmitInfo *originals = batch->pCommandBufferInfos;
    size_t most = 3 * (size_t)batch->commandBufferInfoCount;
    struct placed *placed = timed_call_allocate(call, most, sizeof(*placed));
    VkCommandBufferSubmitInfo *infos = timed_call_allocate(call, most, sizeof(*infos));
    if (!placed || !infos || !most)
        return;
    uint32_t count = place_stamps(call, &originals->commandBuffer, sizeof(*originals), batch->commandBufferInfoCount,
                                  batch->flags & VK_SUBMIT_PROTECTED_BIT ? PROTECTED_OBSTACLE : NULL, placed);
    for (uint32_t i = 0; i < count; i++) {
        infos[i] = originals[placed[i].source];
        if (infos[i].commandBuffer != placed[i].commands)
            infos[i].pNext = NULL;
        infos[i].commandBuffer = placed[i].commands;
    }
    batch->commandBufferInfoCount = count;
    batch->pCommandBufferInfos = infos;
}

const VkSubmitInfo2 *plan_submit2(struct timed_call *call, uint32_t count, const VkSubmitInfo2 *batches)
{
    VkSubmitInfo2 *planned = timed_call_allocate(call, count, sizeof(*planned));
    for (uint32_t i = 0; planned && i < count; i++) {
        planned[i] = batches[i];
        for (uint32_t j = 0; j < batches[i].waitSemaphoreInfoCount; j++)
            timed_call_add_semaphore(call, QUEUE_EVENT_WAIT, batches[i].pWaitSemaphoreInfos[j].semaphore);
        plan_commands2(call, &planned[i]);
        for (uint32_t j = 0; j < batches[i].signalSemaphoreInfoCount; j++)
            timed_call_add_semaphore(call, QUEUE_EVENT_SIGNAL, batches[i].pSignalSemaphoreInfos[j].semaphore);
    }
    return planned;
}
