/* The calls to queues. Outside a capture each one is only counted. */
#include "layer/submit_plan.h"

/* vkQueueSubmit and vkQueueSubmit2 behind one signature. */
struct submit {
    bool is_second_form;
    PFN_vkVoidFunction below;
    VkQueue queue;
    uint32_t count;
    const void *batches;
    VkFence fence;
};

static VkResult send(const struct submit *submit, const void *batches, VkFence fence)
{
    if (submit->is_second_form)
        return ((PFN_vkQueueSubmit2)submit->below)(submit->queue, submit->count, batches, fence);
    return ((PFN_vkQueueSubmit)submit->below)(submit->queue, submit->count, batches, fence);
}

/* These leave everything as it was before the call. */
static bool is_out_of_memory(VkResult result)
{
    return result == VK_ERROR_OUT_OF_HOST_MEMORY || result == VK_ERROR_OUT_OF_DEVICE_MEMORY;
}

static VkResult send_timed(const struct device *device, const struct submit *submit, struct timed_call *call)
{
    const void *planned = !submit->is_second_form ? (const void *)plan_submit(call, submit->count, submit->batches)
                                                  : (const void *)plan_submit2(call, submit->count, submit->batches);
    VkResult result = VK_ERROR_OUT_OF_HOST_MEMORY;
    if (!call->failed)
        result = send(submit, planned, submit->fence ? submit->fence : call->fence);
    bool fence_submitted = result == VK_SUCCESS && call->fence;
    if (fence_submitted && submit->fence)
        fence_submitted = device->next.QueueSubmit(submit->queue, 0, NULL, call->fence) == VK_SUCCESS;
    if (is_out_of_memory(result)) {
        call->failed = true;
        result = send(submit, submit->batches, submit->fence);
    }
    timed_call_end(call, result, fence_submitted);
    return result;
}

/* Labels that are open when a capture begins were opened by submits before it. */
static void follow_labels(struct device *device, struct queue *queue, const struct submit *submit)
{
    for (uint32_t i = 0; i < submit->count; i++) {
        const VkSubmitInfo *first = submit->is_second_form ? NULL : (const VkSubmitInfo *)submit->batches + i;
        const VkSubmitInfo2 *second = submit->is_second_form ? (const VkSubmitInfo2 *)submit->batches + i : NULL;
        for (uint32_t j = 0; first && j < first->commandBufferCount; j++)
            command_buffers_follow_labels(&device->command_buffers, first->pCommandBuffers[j], &queue->labels);
        for (uint32_t j = 0; second && j < second->commandBufferInfoCount; j++)
            command_buffers_follow_labels(&device->command_buffers, second->pCommandBufferInfos[j].commandBuffer,
                                          &queue->labels);
    }
}

static VkResult submit_and_count(struct device *device, const struct submit *submit, uint32_t command_buffers)
{
    struct queue *queue = queue_from(device, submit->queue);
    struct timed_call call;
    bool timed = sequencer_enter(&device->sequencer, queue, command_buffers, &call);
    if (!timed && queue) {
        if (device->sequencer.wants_anchors)
            follow_labels(device, queue, submit);
        else
            queue_labels_lose_track(&queue->labels);
    }
    VkResult result = timed ? send_timed(device, submit, &call) : send(submit, submit->batches, submit->fence);
    sequencer_count(&device->sequencer, UNIT_SUBMIT);
    return result;
}

VKAPI_ATTR VkResult VKAPI_CALL layer_QueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo *batches,
                                                 VkFence fence)
{
    struct device *device = device_from(queue);
    uint32_t command_buffers = 0;
    for (uint32_t i = 0; i < count; i++)
        command_buffers += batches[i].commandBufferCount;
    return submit_and_count(
        device, &(struct submit){false, (PFN_vkVoidFunction)device->next.QueueSubmit, queue, count, batches, fence},
        command_buffers);
}

static VkResult submit2(PFN_vkQueueSubmit2 below, VkQueue queue, uint32_t count, const VkSubmitInfo2 *batches,
                        VkFence fence)
{
    uint32_t command_buffers = 0;
    for (uint32_t i = 0; i < count; i++)
        command_buffers += batches[i].commandBufferInfoCount;
    return submit_and_count(device_from(queue),
                            &(struct submit){true, (PFN_vkVoidFunction)below, queue, count, batches, fence},
                            command_buffers);
}

VKAPI_ATTR VkResult VKAPI_CALL layer_QueueSubmit2(VkQueue queue, uint32_t count, const VkSubmitInfo2 *batches,
                                                  VkFence fence)
{
    return submit2(device_from(queue)->next.QueueSubmit2, queue, count, batches, fence);
}

VKAPI_ATTR VkResult VKAPI_CALL layer_QueueSubmit2KHR(VkQueue queue, uint32_t count, const VkSubmitInfo2 *batches,
                                                     VkFence fence)
{
    return submit2(device_from(queue)->next.QueueSubmit2KHR, queue, count, batches, fence);
}

VKAPI_ATTR VkResult VKAPI_CALL layer_QueueBindSparse(VkQueue queue, uint32_t count, const VkBindSparseInfo *batches,
                                                     VkFence fence)
{
    struct device *device = device_from(queue);
    struct timed_call call;
    bool timed = sequencer_enter(&device->sequencer, queue_from(device, queue), 0, &call);
    for (uint32_t i = 0; timed && i < count; i++) {
        plan_semaphores(&call, QUEUE_EVENT_WAIT, batches[i].waitSemaphoreCount, batches[i].pWaitSemaphores);
        plan_semaphores(&call, QUEUE_EVENT_SIGNAL, batches[i].signalSemaphoreCount, batches[i].pSignalSemaphores);
    }
    VkResult result = device->next.QueueBindSparse(queue, count, batches, fence);
    if (timed)
        timed_call_end(&call, result, false);
    return result;
}

/* The stamp waits for what the present waits for, and then signals the same semaphores for the present. */
static void time_present(const struct device *device, VkQueue queue, const VkPresentInfoKHR *present,
                         struct timed_call *call)
{
    uint32_t wait_count = present->waitSemaphoreCount;
    plan_semaphores(call, QUEUE_EVENT_WAIT, wait_count, present->pWaitSemaphores);
    VkPipelineStageFlags *stages = timed_call_allocate(call, wait_count, sizeof(*stages));
    const struct stamp *stamp = timed_call_add_work(call, QUEUE_EVENT_PRESENT, 0, 0, NULL);
    VkResult result = VK_SUCCESS;
    if (stamp && stages) {
        for (uint32_t i = 0; i < wait_count; i++)
            stages[i] = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
        VkSubmitInfo batch = {
            .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
            .waitSemaphoreCount = wait_count,
            .pWaitSemaphores = present->pWaitSemaphores,
            .pWaitDstStageMask = stages,
            .commandBufferCount = 1,
            .pCommandBuffers = stamp->commands,
            .signalSemaphoreCount = wait_count,
            .pSignalSemaphores = present->pWaitSemaphores,
        };
        result = device->next.QueueSubmit(queue, 1, &batch, call->fence);
        call->failed = is_out_of_memory(result);
    }
    timed_call_end(call, result, stamp && result == VK_SUCCESS);
}

VKAPI_ATTR VkResult VKAPI_CALL layer_QueuePresentKHR(VkQueue queue, const VkPresentInfoKHR *present)
{
    struct device *device = device_from(queue);
    struct timed_call call;
    if (sequencer_enter(&device->sequencer, queue_from(device, queue), 0, &call))
        time_present(device, queue, present, &call);
    VkResult result = device->next.QueuePresentKHR(queue, present);
    sequencer_count(&device->sequencer, UNIT_FRAME);
    return result;
}
