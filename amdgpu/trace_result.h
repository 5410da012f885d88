/* Judges a trace that has stopped. */
#pragma once

#include "amdgpu/trace.h"

/* The capture points into the trace. */
void trace_result_fill(struct capture *capture, const struct trace *source);
