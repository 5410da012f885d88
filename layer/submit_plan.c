#include "layer/submit_plan.h"

#include "layer/frame_boundary.h"

#include <string.h>

#define PROTECTED_OBSTACLE "protected submits are not timed"
#define MOST_PLACED_FOR_EACH 5 /* A reset, a stamp, itself, a stamp and a copy. */

/* A command buffer to submit, and the one of the program's whose device mask it takes. */
struct placed {
    VkCommandBuffer commands;
    uint32_t source;
};

/* The command buffers of one batch, and what goes down in their place. */
struct placement {
    struct timed_call *call;
    const VkCommandBuffer *first;
    size_t stride_bytes;
    uint32_t count;
    const char *obstacle; /* Why nothing of ours can go among them, or NULL. */
    struct placed *placed;
    uint32_t placed_count;
};

static VkCommandBuffer original(const struct placement *batch, uint32_t index)
{
    return *(const VkCommandBuffer *)((const char *)batch->first + index * batch->stride_bytes);
}

/* Takes a NULL command buffer. */
static void place(struct placement *batch, VkCommandBuffer commands, uint32_t source)
{
    if (commands)
        batch->placed[batch->placed_count++] = (struct placed){commands, source};
}

/* The last of the command buffers that suspended passes tie to this one. */
static uint32_t chain_end(const struct placement *batch, uint32_t index)
{
    struct suspensions *suspensions = &batch->call->device->suspensions;
    for (bool before = false; index + 1 < batch->count; index++, before = true)
        if (!suspensions->in_use || !suspensions_after(suspensions, original(batch, index), before))
            break;
    return index;
}

static bool lacks_labels(const struct timed_call *call, struct recorded recorded)
{
    if (!call->timing || !queue_is_traced(call->queue))
        return false;
    return !recorded.anchoring ||
           (call->timing->stamps.trace ? recorded.anchoring->is_silent : !recorded.anchoring->timer);
}

/* True if one of them may come again, and so overwrite its timestamps. */
static bool place_chain(struct placement *batch, uint32_t first, uint32_t last)
{
    struct timed_call *call = batch->call;
    struct device *device = call->device;
    for (uint32_t i = first; i <= last && !batch->obstacle; i++) {
        const struct label_timer *timer = command_buffers_find(&device->command_buffers, original(batch, i)).timer;
        place(batch, timer ? timer->reset : VK_NULL_HANDLE, i);
    }
    const struct stamp *stamp = timed_call_add_work(call, QUEUE_EVENT_COMMAND_BUFFER, (uintptr_t)original(batch, first),
                                                    first, batch->obstacle);
    place(batch, stamp ? stamp->commands[0] : VK_NULL_HANDLE, first);
    if (stamp && stamp->anchored)
        queue_labels_publish(&call->queue->labels, &device->tracer.texts, opening_script_id(stamp->command_buffer_id));
    struct label_log *labels = timed_call_labels(call);
    if (labels)
        label_log_open(labels, &call->queue->labels);

    bool may_repeat = false;
    for (uint32_t i = first; i <= last; i++) {
        struct recorded recorded = command_buffers_find(&device->command_buffers, original(batch, i));
        queue_labels_follow(&call->queue->labels, recorded.anchoring ? &recorded.anchoring->labels : NULL);
        call->recorded_unarmed += lacks_labels(call, recorded);
        if (labels && recorded.timer) {
            label_log_append(labels, &recorded.timer->log, i == first ? NULL : BESIDE_SUSPENDED_PASS);
            may_repeat |= recorded.timer->is_simultaneous;
        }
        place(batch, original(batch, i), i);
    }
    place(batch, stamp ? stamp->commands[1] : VK_NULL_HANDLE, last);
    return may_repeat;
}

/* False when memory runs out. */
static bool place_all(struct placement *batch)
{
    batch->placed =
        timed_call_allocate(batch->call, MOST_PLACED_FOR_EACH * (size_t)batch->count, sizeof(struct placed));
    for (uint32_t first = 0, last; batch->placed && first < batch->count; first = last + 1) {
        last = chain_end(batch, first);
        bool may_repeat = place_chain(batch, first, last);
        /* A copy waits for the GPU, so it comes as late as it can. */
        if (batch->obstacle)
            batch->call->first_uncopied = batch->call->events.count;
        else if (may_repeat || last + 1 == batch->count)
            place(batch, timed_call_copy_labels(batch->call), last);
    }
    return batch->placed != NULL;
}

void plan_semaphores(struct timed_call *call, enum queue_event_type type, uint32_t count, const VkSemaphore *semaphores)
{
    for (uint32_t i = 0; i < count; i++)
        timed_call_add_semaphore(call, type, semaphores[i]);
}

/* VkLatencySubmissionPresentIdNV, which is newer than the oldest headers that we build with. */
#define LATENCY_PRESENT_ID_TYPE ((VkStructureType)1000505005)
struct latency_present_id {
    VkBaseInStructure base;
    uint64_t id;
};

static size_t size_of_submit_extension(VkStructureType type)
{
    if (type == FRAME_BOUNDARY_TYPE)
        return sizeof(struct frame_boundary);
    if (type == LATENCY_PRESENT_ID_TYPE)
        return sizeof(struct latency_present_id);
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

    struct placement placement = {call, batch->pCommandBuffers, sizeof(VkCommandBuffer), batch->commandBufferCount,
                                  .obstacle = obstacle};
    if (!place_all(&placement))
        return;
    const struct placed *placed = placement.placed;
    uint32_t count = placement.placed_count;
    VkCommandBuffer *commands = timed_call_allocate(call, count, sizeof(VkCommandBuffer));
    uint32_t *masks = timed_call_allocate(call, count, sizeof(*masks));
    if (!commands || !masks)
        return;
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
    if (!batch->commandBufferInfoCount)
        return;
    struct placement placement = {call, &originals->commandBuffer, sizeof(*originals), batch->commandBufferInfoCount,
                                  .obstacle = batch->flags & VK_SUBMIT_PROTECTED_BIT ? PROTECTED_OBSTACLE : NULL};
    if (!place_all(&placement))
        return;
    const struct placed *placed = placement.placed;
    uint32_t count = placement.placed_count;
    VkCommandBufferSubmitInfo *infos = timed_call_allocate(call, count, sizeof(*infos));
    if (!infos)
        return;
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
