/* Writes packets into a caller's memory. What does not fit is dropped, and `overflowed` says so. */
#pragma once

#include "gpu/generation.h"
#include "pm4/packet.h"

#include <string.h>

struct pm4_stream {
    uint32_t *dwords;
    uint32_t count, capacity;
    bool overflowed;
    enum gpu_generation generation;
    enum pm4_ring ring;
};

static inline void pm4_emit(struct pm4_stream *stream, const uint32_t *dwords, uint32_t count)
{
    if (count > stream->capacity - stream->count) {
        stream->overflowed = true;
        return;
    }
    memcpy(stream->dwords + stream->count, dwords, count * sizeof(uint32_t));
    stream->count += count;
}

/* `flags` are header bits; the rest is the body. */
#define PM4_PACKET(stream, opcode, flags, ...)                              \
    do {                                                                    \
        uint32_t packet_[] = {0, __VA_ARGS__};                              \
        packet_[0] = pm4_header(opcode, sizeof(packet_) / 4 - 1) | (flags); \
        pm4_emit(stream, packet_, sizeof(packet_) / 4);                     \
    } while (0)

/* From GFX10 the graphics ring may drop a write to a trace register without this bit. A compute ring hangs on it. */
static inline uint32_t pm4_cam_reset(const struct pm4_stream *stream)
{
    return stream->generation >= GPU_GFX10 && stream->ring == PM4_RING_GRAPHICS ? PM4_RESET_FILTER_CAM : 0;
}

static inline uint32_t pm4_uconfig_offset(uint32_t reg)
{
    return (reg - PM4_UCONFIG_REGISTERS) / 4;
}

void pm4_set_uconfig(struct pm4_stream *stream, uint32_t reg, uint32_t value, uint32_t flags);
void pm4_set_sh(struct pm4_stream *stream, uint32_t reg, uint32_t value);
void pm4_set_privileged(struct pm4_stream *stream, uint32_t reg, uint32_t value);
void pm4_read_register(struct pm4_stream *stream, uint32_t reg, uint64_t address);
void pm4_wait_register(struct pm4_stream *stream, uint32_t reg, uint32_t mask, enum pm4_comparison to_zero);
void pm4_event(struct pm4_stream *stream, enum pm4_event event, uint32_t flags);

/* A register is given by its dword address. */
void pm4_copy(struct pm4_stream *stream, enum pm4_copy_place from, uint64_t source, enum pm4_copy_place to,
              uint64_t target, uint32_t flags);
void pm4_write_memory(struct pm4_stream *stream, uint64_t address, uint32_t value);
void pm4_wait_for_zero(struct pm4_stream *stream, uint64_t address);

/* Gives the length to the COND_EXEC or PRED_EXEC that ended when the stream's count was `begun`. */
void pm4_end_span(struct pm4_stream *stream, uint32_t begun);

/* Waits for the ring's shaders, then writes back and invalidates the caches. */
void pm4_wait_idle(struct pm4_stream *stream);

/* Adds NOPs until `dwords_to_follow` more make a legal IB size. */
void pm4_pad(struct pm4_stream *stream, uint32_t dwords_to_follow);
