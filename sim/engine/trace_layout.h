/* Where each generation keeps its thread-trace controls. */
#pragma once

#include <stdint.h>

/* All zero where a generation lacks it. */
struct register_field {
    uint32_t address, mask;
};

struct buffer_fields {
    struct register_field base_low, base_high, size, full;
};

struct trace_layout {
    uint32_t first_register, last_register;
    struct buffer_fields buffers[2];
    struct register_field mode, reset, two_buffers;
    struct register_field write_pointer, finish_done, busy, error, lost, lines_produced, bytes_dropped;
    struct register_field wave_types, token_mask, register_mask, array_select, unit_select, simd_select;
};

const struct trace_layout *trace_layout(void);
