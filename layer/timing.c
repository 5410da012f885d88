#include "layer/timing.h"

#include "common/clock.h"

#include <stdlib.h>

bool timing_init(struct timing *timing, struct device *device, struct trace *trace)
{
    *timing = (struct timing){.lock = PTHREAD_MUTEX_INITIALIZER, .call_ended = PTHREAD_COND_INITIALIZER};
    timing->untimed_reasons = calloc(device->queues.count, sizeof(const char *));
    return stamps_init(&timing->stamps, device, trace) && timing->untimed_reasons;
}

static void forget_opening_script(const struct timing *timing, const struct timed_event *event)
{
    if (event->stamp.anchored)
        anchor_texts_remove(&timing->stamps.device->tracer.texts, opening_script_id(event->stamp.command_buffer_id));
}

void timing_finish(struct timing *timing)
{
    ARRAY_FOR_EACH (event, &timing->events)
        forget_opening_script(timing, event);
    stamps_finish(&timing->stamps, !timing->may_be_running);
    free(timing->events.items);
    free(timing->untimed_reasons);
}

static void stop_trace_if_last(const struct timing *timing)
{
    if (timing->closed && !timing->calls_in_flight && timing->stamps.trace)
        trace_stop_after(timing->stamps.trace, timing->anchored_ends);
}

void timing_close(struct timing *timing)
{
    pthread_mutex_lock(&timing->lock);
    timing->closed = true;
    stop_trace_if_last(timing);
    pthread_mutex_unlock(&timing->lock);
}

void timed_call_begin(struct timed_call *call, struct timing *timing, struct queue *queue, uint64_t frame)
{
    *call = (struct timed_call){.timing = timing, .queue = queue, .frame = frame, .cpu_ns = clock_now_ns()};
    pthread_mutex_lock(&timing->lock);
    timing->calls_in_flight++;
    pthread_mutex_unlock(&timing->lock);
}

void timed_call_end(struct timed_call *call, VkResult result, bool fence_submitted)
{
    struct timing *timing = call->timing;
    bool went_in = result == VK_SUCCESS && !call->failed;
    pthread_mutex_lock(&timing->lock);
    if (call->fence)
        stamps_return_fence(&timing->stamps, call->fence, fence_submitted);
    timing->may_be_running |= went_in && call->fence && !fence_submitted;
    timing->out_of_memory |= call->failed || timing->may_be_running;
    timing->recorded_unarmed += went_in ? call->recorded_unarmed : 0;
    if (went_in)
        ARRAY_FOR_EACH (event, &call->events) {
            timing->anchored_ends += event->stamp.anchored;
            timing->out_of_memory |= !ARRAY_PUSH(&timing->events, *event);
        }
    else
        ARRAY_FOR_EACH (event, &call->events)
            forget_opening_script(timing, event);
    timing->calls_in_flight--;
    stop_trace_if_last(timing);
    pthread_cond_signal(&timing->call_ended);
    pthread_mutex_unlock(&timing->lock);

    ARRAY_FOR_EACH (allocation, &call->allocations)
        free(*allocation);
    free(call->allocations.items);
    free(call->events.items);
}

void *timed_call_allocate(struct timed_call *call, size_t count, size_t item_bytes)
{
    void *memory = calloc(count + 1, item_bytes);
    if (memory && ARRAY_PUSH(&call->allocations, memory))
        return memory;
    free(memory);
    call->failed = true;
    return NULL;
}

static struct timed_event *add_event(struct timed_call *call, enum queue_event_type type, uint64_t handle)
{
    struct timed_event added = {.event = {
                                    .type = type,
                                    .queue = call->queue - call->timing->stamps.device->queues.items,
                                    .frame = call->frame,
                                    .handle = handle,
                                    .cpu_ns = call->cpu_ns,
                                }};
    call->failed = call->failed || !ARRAY_PUSH(&call->events, added);
    return call->failed ? NULL : &call->events.items[call->events.count - 1];
}

void timed_call_add_semaphore(struct timed_call *call, enum queue_event_type type, VkSemaphore semaphore)
{
    add_event(call, type, (uint64_t)semaphore);
}

const struct stamp *timed_call_add_work(struct timed_call *call, enum queue_event_type type, uint64_t handle,
                                        uint32_t index_in_submit, const char *obstacle)
{
    struct timing *timing = call->timing;
    struct timed_event *added = add_event(call, type, handle);
    if (!added)
        return NULL;
    obstacle = obstacle ? obstacle : stamps_obstacle(timing->stamps.device, call->queue);
    enum stamp_kind kind = type == QUEUE_EVENT_PRESENT ? STAMP_PRESENT : STAMP_BRACKET;

    pthread_mutex_lock(&timing->lock);
    if (obstacle)
        timing->untimed_reasons[added->event.queue] = obstacle;
    else
        call->failed = (!call->fence && !stamps_take_fence(&timing->stamps, &call->fence)) ||
                       !stamps_take(&timing->stamps, call->queue, kind, &added->stamp);
    pthread_mutex_unlock(&timing->lock);
    added->event.index_in_submit = index_in_submit;
    added->event.command_buffer_id = added->stamp.command_buffer_id;
    return obstacle || call->failed ? NULL : &added->stamp;
}

bool timing_wait_for_calls(struct timing *timing, uint64_t deadline_ns)
{
    struct timespec deadline = clock_wall_deadline(clock_until_ns(deadline_ns));
    pthread_mutex_lock(&timing->lock);
    while (timing->calls_in_flight && pthread_cond_timedwait(&timing->call_ended, &timing->lock, &deadline) == 0) {
    }
    bool all_ended = !timing->calls_in_flight;
    pthread_mutex_unlock(&timing->lock);
    return all_ended;
}

/* A counter of fewer than 64 bits can wrap during the capture. */
static uint64_t unwrap(uint64_t ticks, uint32_t valid_bits, uint64_t reference)
{
    unsigned unused_bits = 64 - valid_bits;
    return reference + (uint64_t)((int64_t)((ticks - reference) << unused_bits) >> unused_bits);
}

static bool read_events(const struct timing *timing, struct capture *capture, struct problem *problem)
{
    const struct device *device = timing->stamps.device;
    uint64_t reference = capture->calibration_count ? capture->calibrations[0].gpu_ticks : 0;
    ARRAY_FOR_EACH (timed, &timing->events) {
        struct capture_event event = timed->event;
        if (timed->stamp.queries && !stamps_read(&timing->stamps, &timed->stamp, event.gpu_ticks))
            return problem_set(problem, "the GPU did not write a timestamp");
        reference = reference ? reference : event.gpu_ticks[0];
        for (unsigned i = 0; i < 2; i++)
            if (event.gpu_ticks[i])
                event.gpu_ticks[i] =
                    unwrap(event.gpu_ticks[i], device->queues.items[event.queue].timestamp_bits, reference);
        if (!ARRAY_PUSH(&capture->events, event))
            return problem_no_memory(problem);
    }
    return true;
}

static bool read_queues(const struct timing *timing, struct capture *capture, struct problem *problem)
{
    const struct device *device = timing->stamps.device;
    for (size_t i = 0; i < device->queues.count; i++) {
        const struct queue *queue = &device->queues.items[i];
        if (!ARRAY_PUSH(&capture->queues, (struct capture_queue){(uintptr_t)queue, queue->family, queue->index,
                                                                 queue->type, timing->untimed_reasons[i]}))
            return problem_no_memory(problem);
    }
    return true;
}

bool timing_collect(struct timing *timing, struct capture *capture, uint64_t deadline_ns, struct problem *problem)
{
    VkResult result = stamps_wait(&timing->stamps, deadline_ns);
    if (result != VK_SUCCESS) {
        timing->may_be_running |= result != VK_ERROR_DEVICE_LOST;
        problem_set(problem, result == VK_TIMEOUT ? "the GPU's work never ended" : "the device was lost");
        return problem_advise(problem, "look in the kernel's log for a GPU hang or reset");
    }
    if (timing->out_of_memory)
        return problem_no_memory(problem);
    capture->recorded_unarmed = timing->recorded_unarmed;
    return read_queues(timing, capture, problem) && read_events(timing, capture, problem);
}
