/* How the trace's streams reach the registers of one engine. */
#pragma once

#include "pm4/sqtt_config.h"
#include "pm4/stream.h"

struct status_registers {
    uint32_t control, write_pointer, status, counter, buffer_status;
    uint32_t lines_mask, finish_done, busy, translation_error;
};

const struct status_registers *status_registers(enum gpu_generation generation);

void set_trace_register(struct pm4_stream *stream, uint32_t reg, uint32_t value);

/* Every die runs every packet, except those between these two. `begun` is what the first returned. */
uint32_t die_begin(struct pm4_stream *stream, const struct gpu_info *info, unsigned die);
void die_end(struct pm4_stream *stream, const struct gpu_info *info, uint32_t begun);

/* The same for an engine. After the last, call select_all_engines. */
uint32_t engine_begin(struct pm4_stream *stream, const struct gpu_info *info, unsigned engine);
void engine_end(struct pm4_stream *stream, const struct gpu_info *info, uint32_t begun);
void select_all_engines(struct pm4_stream *stream);

/* Hands the selected engine the first or the second of its two buffers, to fill next. */
void offer_buffer(struct pm4_stream *stream, const struct gpu_info *info, const struct sqtt_config *config,
                  unsigned engine, bool second);
