/* The packets of the streaming counters, from GFX10. spm/layout.h works out what they program. */
#pragma once

#include "gpu/info.h"
#include "pm4/stream.h"

#define PM4_COUNTERS_DWORDS 32768 /* What the four calls may add to a start or a stop. */

/* A sample is made of lines, and the muxsel RAM says which signal goes in each 16 bits of each line. */
#define COUNTER_LINE_VALUES 16
#define COUNTER_LINE_BYTES 32u
#define COUNTER_GLOBAL_SEGMENT GPU_MAX_ENGINES

struct counter_select {
    uint32_t grbm_index, reg, value;
};

struct counter_segment {
    uint32_t first_line, line_count;
};

struct pm4_counters {
    uint64_t ring_address;
    uint32_t ring_bytes; /* A line for the write pointer, then whole samples. */
    uint32_t interval_clocks;
    uint32_t sample_lines;
    struct counter_segment segments[COUNTER_GLOBAL_SEGMENT + 1];
    uint16_t *muxsel; /* Shaped like a sample. */
    struct counter_select *selects;
    uint32_t select_count;
};

/* Before and after the trace's start; before and after its stop. Each does nothing for NULL. */
void pm4_counters_set_up(struct pm4_stream *stream, const struct pm4_counters *counters);
void pm4_counters_start(struct pm4_stream *stream, const struct pm4_counters *counters);
void pm4_counters_stop(struct pm4_stream *stream, const struct pm4_counters *counters);
void pm4_counters_reset(struct pm4_stream *stream, const struct pm4_counters *counters);
