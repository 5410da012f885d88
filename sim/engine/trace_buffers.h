/* The memory that a trace unit fills: one buffer, or two in turn. */
#pragma once

#include "sim/engine/trace.h"

/* The mode goes on, or off. */
void trace_buffers_open(struct stream *stream, struct trace_unit *unit);
void trace_buffers_close(struct trace_unit *unit);

/* Takes a register that is written while the mode is on. False if it has no part in handing over a buffer. */
bool trace_buffers_offer(struct stream *stream, struct trace_unit *unit, uint32_t address);

/* It has filled a buffer that it has not been given back, and has lost nothing yet. */
bool trace_buffers_await_swap(const struct trace_unit *unit);

bool trace_buffers_lost_tokens(const struct trace_unit *unit);
