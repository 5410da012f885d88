/* How a marker's words reach the trace. */
#pragma once

#include "gpu/marker.h"
#include "gpu/registers.h"
#include "pm4/stream.h"

/* The registers take two words at a time. */
static inline void emit_marker(struct pm4_stream *out, const uint32_t *words, uint32_t count)
{
    uint32_t offset = pm4_uconfig_offset(GFX9_SQ_THREAD_TRACE_USERDATA_2);
    for (; count >= 2; count -= 2, words += 2)
        PM4_PACKET(out, PM4_SET_UCONFIG_REG, pm4_cam_reset(out), offset, words[0], words[1]);
    if (count)
        PM4_PACKET(out, PM4_SET_UCONFIG_REG, pm4_cam_reset(out), offset, words[0]);
}

static inline void emit_api_marker(struct pm4_stream *out, enum marker_api api, bool is_end)
{
    uint32_t word = MARKER_API_CALL | FIELD(MARKER_API_TYPE, api) | FIELD(MARKER_API_IS_END, is_end);
    emit_marker(out, &word, 1);
}
