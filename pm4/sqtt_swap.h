/* Double buffering: the polls that hand buffers back while the work runs, and what their answers mean. */
#pragma once

#include "pm4/sqtt_config.h"
#include "pm4/stream.h"

#define SQTT_POLL_DWORDS 1024

struct sqtt_poll {
    uint32_t number;          /* Goes to `answered_poll`, unless the trace has not started or has stopped. */
    uint32_t swapped_engines; /* They get a buffer back: */
    uint32_t second_buffers;  /* the second where this mask has their bit. */
};

/* A whole, padded IB, for a ring beside the program's. It may run at any time, and never waits. */
__attribute__((warn_unused_result)) bool sqtt_emit_poll(struct pm4_stream *stream, const struct gpu_info *info,
                                                        const struct sqtt_config *config, struct sqtt_poll poll);

/* For the end of the start stream, and the beginning of the stop. */
void sqtt_admit_polls(struct pm4_stream *stream, const struct sqtt_config *config);
void sqtt_shut_out_polls(struct pm4_stream *stream, const struct sqtt_config *config);

enum sqtt_fill {
    SQTT_FILLING,
    SQTT_FILLED,
    SQTT_FILLED_THEN_LOST, /* It is whole, and nothing after it is. */
    SQTT_OVERWRITTEN,
};

/* Of an engine's buffer, counted from 0 as they are filled. `has_next` says whether the engine had been handed the
 * one after it before the poll or the stop that gave this reading. */
enum sqtt_fill sqtt_read_fill(const struct gpu_info *info, const struct sqtt_config *config,
                              const struct sqtt_readback *reading, uint32_t buffer, bool has_next);
