/* What ROCm adds to a GFX9 trace. Each does nothing unless the configuration asks for it. */
#pragma once

#include "pm4/sqtt_config.h"
#include "pm4/stream.h"

/* The CUs that send counter tokens, as SQ_THREAD_TRACE_PERF_MASK has them. */
uint32_t counter_tokens_unit_mask(const struct sqtt_config *config);

void counter_tokens_start(struct pm4_stream *stream, const struct gpu_info *info, const struct sqtt_config *config);
void counter_tokens_stop(struct pm4_stream *stream, const struct sqtt_config *config);

void emit_clock_markers(struct pm4_stream *stream, const struct gpu_info *info, const struct sqtt_config *config);
