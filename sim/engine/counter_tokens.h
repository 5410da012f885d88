/* GFX9's shader counters, which are tokens in the trace. */
#pragma once

#include "sim/engine/trace.h"

/* The first time after `clocks` at which the counters are sampled; 0 if they do not count this work. */
uint64_t counter_tokens_due(const struct stream *stream, enum stage stage, uint64_t clocks);

/* What each CU counted for one draw or dispatch. Returns the time of the last token. */
uint64_t counter_tokens_write(const struct stream *stream, struct trace_unit *unit, uint64_t clocks);
