#include "pm4/stream.h"

#include "gpu/registers.h"

#define WAIT_POLL_INTERVAL 4
#define ACQUIRE_POLL_INTERVAL 10

void pm4_set_uconfig(struct pm4_stream *stream, uint32_t reg, uint32_t value, uint32_t flags)
{
    PM4_PACKET(stream, PM4_SET_UCONFIG_REG, flags, pm4_uconfig_offset(reg), value);
}

void pm4_set_sh(struct pm4_stream *stream, uint32_t reg, uint32_t value)
{
    PM4_PACKET(stream, PM4_SET_SH_REG, 0, (reg - PM4_SH_REGISTERS) / 4, value);
}

void pm4_copy(struct pm4_stream *stream, enum pm4_copy_place from, uint64_t source, enum pm4_copy_place to,
              uint64_t target, uint32_t flags)
{
    PM4_PACKET(stream, PM4_COPY_DATA, 0, FIELD(PM4_COPY_SOURCE, from) | FIELD(PM4_COPY_DESTINATION, to) | flags, source,
               source >> 32, target, target >> 32);
}

void pm4_set_privileged(struct pm4_stream *stream, uint32_t reg, uint32_t value)
{
    pm4_copy(stream, PM4_COPY_IMMEDIATE, value, PM4_COPY_PERF, reg / 4, 0);
}

void pm4_read_register(struct pm4_stream *stream, uint32_t reg, uint64_t address)
{
    pm4_copy(stream, PM4_COPY_PERF, reg / 4, PM4_COPY_L2, address, PM4_COPY_CONFIRM);
}

void pm4_write_memory(struct pm4_stream *stream, uint64_t address, uint32_t value)
{
    PM4_PACKET(stream, PM4_WRITE_DATA, 0, FIELD(PM4_COPY_DESTINATION, PM4_COPY_MEMORY) | PM4_COPY_CONFIRM, address,
               address >> 32, value);
}

void pm4_wait_for_zero(struct pm4_stream *stream, uint64_t address)
{
    PM4_PACKET(stream, PM4_WAIT_REG_MEM, 0, PM4_EQUAL | PM4_WAIT_ON_MEMORY, address, address >> 32, 0, ~0u,
               WAIT_POLL_INTERVAL);
}

void pm4_end_span(struct pm4_stream *stream, uint32_t begun)
{
    if (!stream->overflowed)
        stream->dwords[begun - 1] |= stream->count - begun;
}

void pm4_wait_register(struct pm4_stream *stream, uint32_t reg, uint32_t mask, enum pm4_comparison to_zero)
{
    PM4_PACKET(stream, PM4_WAIT_REG_MEM, 0, to_zero, reg / 4, 0, 0, mask, WAIT_POLL_INTERVAL);
}

void pm4_event(struct pm4_stream *stream, enum pm4_event event, uint32_t flags)
{
    bool partial_flush = event == PM4_EVENT_CS_PARTIAL_FLUSH || event == PM4_EVENT_PS_PARTIAL_FLUSH;
    PM4_PACKET(stream, PM4_EVENT_WRITE, flags, event | FIELD(PM4_EVENT_INDEX, partial_flush ? 4 : 0));
}

void pm4_wait_idle(struct pm4_stream *stream)
{
    bool graphics = stream->ring == PM4_RING_GRAPHICS;
    if (graphics)
        pm4_event(stream, PM4_EVENT_PS_PARTIAL_FLUSH, 0);
    pm4_event(stream, PM4_EVENT_CS_PARTIAL_FLUSH, 0);

    if (stream->generation == GPU_GFX9) {
        uint32_t actions = GFX9_CP_COHER_CNTL__SH_ICACHE_ACTION_ENA | GFX9_CP_COHER_CNTL__SH_KCACHE_ACTION_ENA |
                           GFX9_CP_COHER_CNTL__TC_ACTION_ENA | GFX9_CP_COHER_CNTL__TCL1_ACTION_ENA |
                           GFX9_CP_COHER_CNTL__TC_WB_ACTION_ENA;
        if (graphics)
            PM4_PACKET(stream, PM4_PFP_SYNC_ME, 0, 0);
        PM4_PACKET(stream, PM4_ACQUIRE_MEM, graphics ? 0 : PM4_COMPUTE_SHADER, actions, ~0u, 0xff, 0, 0,
                   ACQUIRE_POLL_INTERVAL);
        return;
    }

    uint32_t actions =
        GCR_GLI_INVALIDATE | GCR_GLK_INVALIDATE | GCR_GLV_INVALIDATE | GCR_GL2_INVALIDATE | GCR_GL2_WRITE_BACK;
    if (stream->generation < GPU_GFX12)
        actions |= GCR_GL1_INVALIDATE | GCR_GLM_INVALIDATE | GCR_GLM_WRITE_BACK;
    uint32_t size_high = graphics && stream->generation >= GPU_GFX11 ? 0xffffff : 0xff;
    PM4_PACKET(stream, PM4_ACQUIRE_MEM, 0, 0, ~0u, size_high, 0, 0, ACQUIRE_POLL_INTERVAL, actions);
}

void pm4_pad(struct pm4_stream *stream, uint32_t dwords_to_follow)
{
    uint32_t missing = -(stream->count + dwords_to_follow) % PM4_IB_PAD_DWORDS;
    if (stream->count + dwords_to_follow == 0)
        missing = PM4_IB_PAD_DWORDS;
    uint32_t nop[PM4_IB_PAD_DWORDS] = {pm4_header(PM4_NOP, missing - 1)};
    pm4_emit(stream, nop, missing);
}
