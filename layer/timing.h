/* The queue events of one capture. */
#pragma once

#include "layer/stamps.h"

struct timed_event {
    struct capture_event event;
    struct stamp stamp; /* Without queries where the event has no GPU time. */
    const char *untimed;
    struct label_log labels;
    const uint64_t *label_timestamps;
};

typedef ARRAY(struct timed_event) timed_event_list;

struct timing {
    pthread_mutex_t lock;
    pthread_cond_t call_ended;
    unsigned calls_in_flight;
    bool closed;
    bool is_abandoned;           /* A call outlasted the wait for it, and the trace is gone. */
    _Atomic uint32_t work_count; /* Command buffers and presents. */
    struct stamps stamps;
    timed_event_list events;
    const char **untimed_reasons; /* For each queue. */
    uint64_t anchored_ends, recorded_unarmed;
    uint64_t planning_ns; /* What the program's calls have waited for us. */
    bool out_of_memory;
    bool may_be_running; /* Some of our commands are not known to have ended. */
};

/* One call to a queue that the layer follows, from timed_call_begin to timed_call_end. */
struct timed_call {
    struct device *device;
    struct timing *timing; /* NULL outside a capture: the call then takes no events. */
    struct queue *queue;
    uint64_t frame, cpu_ns, planning_ns;
    timed_event_list events;
    size_t first_uncopied; /* Of the events. */
    uint32_t recorded_unarmed;
    ARRAY(void *) allocations;
    VkFence fence; /* Taken with the first stamp, and for the caller to submit behind it. */
    bool failed;   /* Memory ran out, so the call must go down as the program made it. */
};

/* Call timing_finish whatever the result. */
bool timing_init(struct timing *timing, struct device *device, struct trace *trace);
void timing_finish(struct timing *timing);

/* False if some thread is still in a call at the deadline. Nothing may then be collected or finished. */
bool timing_wait_for_calls(struct timing *timing, uint64_t deadline_ns);

/* Waits for the timed work, and puts the queues and events into the capture. */
bool timing_collect(struct timing *timing, struct capture *capture, uint64_t deadline_ns, struct problem *problem);

/* No call begins after this. Once those in flight have ended, the trace is told how many anchors to stop behind. */
void timing_close(struct timing *timing);

void timed_call_begin(struct timed_call *call, struct device *device, struct timing *timing, struct queue *queue,
                      uint64_t frame);

/* `result` is that of the program's work; `fence_submitted` tells of `fence`. */
void timed_call_end(struct timed_call *call, VkResult result, bool fence_submitted);

/* Zeroed memory that lasts for the call. */
void *timed_call_allocate(struct timed_call *call, size_t count, size_t item_bytes);

void timed_call_add_semaphore(struct timed_call *call, enum queue_event_type type, VkSemaphore semaphore);

/* Adds a command buffer or a present. Gives the stamp to submit, or NULL where there is none: `obstacle`, if not NULL,
 * says why this one cannot be timed. The stamp is valid until the next event is added. */
const struct stamp *timed_call_add_work(struct timed_call *call, enum queue_event_type type, uint64_t handle,
                                        uint32_t index_in_submit, const char *obstacle);

/* The labels of the last event. NULL if the call does not time labels. */
struct label_log *timed_call_labels(struct timed_call *call);

/* A command buffer that saves the labels' timestamps since the last such, or NULL if there are none. */
VkCommandBuffer timed_call_copy_labels(struct timed_call *call);
