/* Counts a device's frames and submits, and arms, begins and ends captures at their boundaries. */
#pragma once

#include "common/ranges.h"
#include "layer/worker.h"

struct device;
struct queue;
struct timed_call;

struct sequencer {
    struct device *device;
    struct worker worker;
    pthread_mutex_t lock;
    bool started, closed, worker_ended;
    uint64_t counts[UNIT_COUNT];    /* Of those that have ended. */
    size_t next_ranges[UNIT_COUNT]; /* Into the settings' lists. */
    bool hotkey_waits;
    bool can_anchor, always_armed;
    _Atomic bool wants_anchors; /* In the command buffers whose recording begins now. */

    /* Both are NULL while idle. With back-to-back captures one is armed while another is tracing. */
    struct recording *armed, *tracing;
    enum unit tracing_unit;
    struct range tracing_range;
};

void sequencer_init(struct sequencer *sequencer, struct device *device);

/* Ends what is under way, and waits for the files. False if the worker hangs, and so still uses the device. */
bool sequencer_close(struct sequencer *sequencer);

/* Drops what is armed or tracing, and waits until the worker has given the GPU back. */
void sequencer_give_up_gpu(struct sequencer *sequencer, const char *reason);

/* Before each call to a queue. True if it is part of a capture: `call` has then begun. Takes a NULL queue. */
bool sequencer_enter(struct sequencer *sequencer, struct queue *queue, uint32_t command_buffers,
                     struct timed_call *call);

/* After a present or a submit. */
void sequencer_count(struct sequencer *sequencer, enum unit unit);
