#include "pm4/sqtt_engine.h"

#include "gpu/registers.h"

const struct status_registers *status_registers(enum gpu_generation generation)
{
    static const struct status_registers gfx9 = {
        .control = GFX9_SQ_THREAD_TRACE_MODE,
        .write_pointer = GFX9_SQ_THREAD_TRACE_WPTR,
        .status = GFX9_SQ_THREAD_TRACE_STATUS,
        .counter = GFX9_SQ_THREAD_TRACE_CNTR,
        .buffer_status = GFX9_SQ_THREAD_TRACE_STATUS,
        .lines_mask = GFX9_SQ_THREAD_TRACE_WPTR__WPTR,
        .busy = GFX9_SQ_THREAD_TRACE_STATUS__BUSY,
        .translation_error = GFX9_SQ_THREAD_TRACE_STATUS__UTC_ERROR,
    };
    static const struct status_registers gfx10 = {
        .control = GFX10_SQ_THREAD_TRACE_CTRL,
        .write_pointer = GFX10_SQ_THREAD_TRACE_WPTR,
        .status = GFX10_SQ_THREAD_TRACE_STATUS,
        .counter = GFX10_SQ_THREAD_TRACE_DROPPED_CNTR,
        .lines_mask = GFX10_SQ_THREAD_TRACE_WPTR__OFFSET,
        .finish_done = GFX10_SQ_THREAD_TRACE_STATUS__FINISH_DONE,
        .busy = GFX10_SQ_THREAD_TRACE_STATUS__BUSY,
        .translation_error = GFX10_SQ_THREAD_TRACE_STATUS__UTC_ERR,
    };
    static const struct status_registers gfx11 = {
        .control = GFX11_SQ_THREAD_TRACE_CTRL,
        .write_pointer = GFX11_SQ_THREAD_TRACE_WPTR,
        .status = GFX11_SQ_THREAD_TRACE_STATUS,
        .counter = GFX11_SQ_THREAD_TRACE_DROPPED_CNTR,
        .buffer_status = GFX12_SQ_THREAD_TRACE_STATUS2,
        .lines_mask = GFX11_SQ_THREAD_TRACE_WPTR__OFFSET,
        .finish_done = GFX11_SQ_THREAD_TRACE_STATUS__FINISH_DONE,
        .busy = GFX11_SQ_THREAD_TRACE_STATUS__BUSY,
        .translation_error = GFX11_SQ_THREAD_TRACE_STATUS__WRITE_ERROR,
    };
    return generation >= GPU_GFX11 ? &gfx11 : generation >= GPU_GFX10 ? &gfx10 : &gfx9;
}

void set_trace_register(struct pm4_stream *stream, uint32_t reg, uint32_t value)
{
    if (reg < PM4_SH_REGISTERS)
        pm4_set_privileged(stream, reg, value);
    else if (stream->generation >= GPU_GFX12 && stream->ring == PM4_RING_GRAPHICS)
        PM4_PACKET(stream, PM4_SET_UCONFIG_REG_PAIRS, PM4_RESET_FILTER_CAM, pm4_uconfig_offset(reg), value);
    else
        pm4_set_uconfig(stream, reg, value, reg == GFX9_GRBM_GFX_INDEX ? 0 : pm4_cam_reset(stream));
}

uint32_t die_begin(struct pm4_stream *stream, const struct gpu_info *info, unsigned die)
{
    if (info->chip->dies)
        PM4_PACKET(stream, PM4_PRED_EXEC, 0, FIELD(PM4_PRED_EXEC_DIES, 1u << die));
    return stream->count;
}

void die_end(struct pm4_stream *stream, const struct gpu_info *info, uint32_t begun)
{
    if (info->chip->dies)
        pm4_end_span(stream, begun);
}

uint32_t engine_begin(struct pm4_stream *stream, const struct gpu_info *info, unsigned engine)
{
    uint32_t begun = die_begin(stream, info, engine / info->engine_count);
    set_trace_register(stream, GFX9_GRBM_GFX_INDEX,
                       FIELD(GFX9_GRBM_GFX_INDEX__SE_INDEX, engine % info->engine_count) |
                           GFX9_GRBM_GFX_INDEX__INSTANCE_BROADCAST_WRITES);
    return begun;
}

void engine_end(struct pm4_stream *stream, const struct gpu_info *info, uint32_t begun)
{
    /* Each die has its own index, which the next engine's packets may not reach. */
    if (info->chip->dies)
        select_all_engines(stream);
    die_end(stream, info, begun);
}

void select_all_engines(struct pm4_stream *stream)
{
    set_trace_register(stream, GFX9_GRBM_GFX_INDEX,
                       GFX9_GRBM_GFX_INDEX__SE_BROADCAST_WRITES | GFX9_GRBM_GFX_INDEX__SH_BROADCAST_WRITES |
                           GFX9_GRBM_GFX_INDEX__INSTANCE_BROADCAST_WRITES);
}

void offer_buffer(struct pm4_stream *stream, const struct gpu_info *info, const struct sqtt_config *config,
                  unsigned engine, bool second)
{
    uint64_t offset = sqtt_engine_offset(info, config, engine) + (second ? config->engine_bytes : 0);
    uint64_t page = (config->address + offset) / SQTT_ALIGN_BYTES;
    if (info->generation == GPU_GFX9) {
        set_trace_register(stream, GFX9_SQ_THREAD_TRACE_BASE, page);
        set_trace_register(stream, GFX9_SQ_THREAD_TRACE_BASE2, FIELD(GFX9_SQ_THREAD_TRACE_BASE2__ADDR_HI, page >> 32));
        return;
    }
    set_trace_register(stream, second ? GFX12_SQ_THREAD_TRACE_BUF1_BASE_LO : GFX12_SQ_THREAD_TRACE_BUF0_BASE_LO, page);
    set_trace_register(stream, second ? GFX12_SQ_THREAD_TRACE_BUF1_BASE_HI : GFX12_SQ_THREAD_TRACE_BUF0_BASE_HI,
                       FIELD(GFX12_SQ_THREAD_TRACE_BUF0_BASE_HI__BASE_HI, page >> 32));
}
