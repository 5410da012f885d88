/* The streaming counters of one trace: what is counted, the ring that the GPU fills, and its samples. */
#pragma once

#include "amdgpu/buffer.h"
#include "common/capture.h"
#include "spm/layout.h"

struct counter_ring {
    struct spm_request request;
    struct spm_layout layout;
    struct buffer buffer; /* None without events, or on GFX9, where they are tokens in the trace. */
    struct capture_counters decoded;
    bool is_asked_for; /* Some setting of the counters was given. */
};

/* `expected_ns` is how long the trace is likely to run, or 0. Call counter_ring_finish whatever the result; it also
 * takes a zeroed ring. */
bool counter_ring_init(struct counter_ring *ring, const struct shared_device *device, const struct settings *settings,
                       uint64_t expected_ns, struct problem *problem);
void counter_ring_finish(struct counter_ring *ring, const struct shared_device *device);

/* NULL where there is no ring. */
static inline const struct pm4_counters *counter_ring_program(const struct counter_ring *ring)
{
    return ring->buffer.memory ? &ring->layout.program : NULL;
}

/* After the stop, and once the capture has its engines. The capture points into the ring. */
void counter_ring_collect(struct counter_ring *ring, struct capture *capture);
