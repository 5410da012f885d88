/* RGP's markers: the words that reach the trace through the userdata registers. Layouts: Mesa's ac_sqtt.h. */
#pragma once

#include "gpu/field.h"

enum marker_type {
    MARKER_EVENT = 0,
    MARKER_COMMAND_BUFFER_START = 1,
    MARKER_COMMAND_BUFFER_END = 2,
    MARKER_BARRIER_START = 3,
    MARKER_BARRIER_END = 4,
    MARKER_USER_EVENT = 5,
    MARKER_API_CALL = 6,
    MARKER_LAYOUT_TRANSITION = 9,
    MARKER_BIND_PIPELINE = 12,
};

enum marker_event {
    EVENT_DRAW = 0,
    EVENT_DRAW_INDEXED = 1,
    EVENT_DRAW_INDIRECT = 2,
    EVENT_DRAW_INDEXED_INDIRECT = 3,
    EVENT_DISPATCH = 6,
    EVENT_DISPATCH_INDIRECT = 7,
    EVENT_DRAW_INDIRECT_COUNT = 27,
    EVENT_DRAW_INDEXED_INDIRECT_COUNT = 28,
    EVENT_DRAW_MESH = 41,
    EVENT_DRAW_MESH_INDIRECT_COUNT = 42,
    EVENT_DRAW_MESH_INDIRECT = 43,
};

enum marker_user_event {
    USER_EVENT_TRIGGER,
    USER_EVENT_POP,
    USER_EVENT_PUSH,
};

/* Fields of a marker's first word. */
#define MARKER_TYPE 0x0000000fu
#define MARKER_EXTRA_WORDS 0x00000070u
#define MARKER_COMMAND_BUFFER_ID 0x07ffff80u
#define MARKER_QUEUE_FAMILY 0xf8000000u
#define MARKER_EVENT_TYPE 0x7fffff80u
#define MARKER_EVENT_HAS_DIMENSIONS 0x80000000u
#define MARKER_USER_EVENT_TYPE 0x000ff000u
#define MARKER_BIND_COMPUTE 0x00000080u
#define MARKER_BIND_COMMAND_BUFFER_ID 0x0fffff00u

/* In an event's second word. */
#define MARKER_EVENT_COMMAND_BUFFER_ID 0x000fffffu

/* An id has 20 bits, and the lowest is clear unless ids are counted for each frame. */
#define MARKER_COMMAND_BUFFER_INDEX_LIMIT (1u << 19)

static inline uint32_t marker_command_buffer_id(uint32_t index)
{
    return index << 1;
}
