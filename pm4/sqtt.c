/* Values, order and packet forms are those of RADV 26.1's trace mode, the only sequence known to have run on each
 * generation. The tests hold the two together. */
#include "pm4/sqtt.h"

#include "gpu/registers.h"

#define LINE_BYTES 32u

/* WTYPE_INCLUDE. GFX11 has no VS, ES or LS stage. */
#define ALL_STAGES 0x7fu
#define STAGES_FROM_GFX11 0x55u

/* REG_INCLUDE: the SQ, SH, graphics, compute, context and configuration registers. */
#define TRACED_REGISTERS 0x3fu

/* TOKEN_EXCLUDE from GFX10: VMEMEXEC, ALUEXEC, VALUINST, IMMEDIATE and INST; and the counter tokens. */
#define INSTRUCTION_TOKENS 0x127u
#define COUNTER_TOKENS 0x800u

/* TOKEN_MASK on GFX9 has a bit for each token type: INST, INST_PC and ISSUE; and PERF. */
#define VEGA_INSTRUCTION_TOKENS (1u << 10 | 1u << 11 | 1u << 13)
#define VEGA_COUNTER_TOKENS (1u << 14)

struct engine_setup {
    uint64_t first_page;
    uint32_t pages;
    uint32_t detailed_unit;
    bool instruction_tokens;
};

/* What the stop needs to know of a generation. */
struct status_registers {
    uint32_t control, write_pointer, status, counter;
    uint32_t lines_mask, finish_done, busy, translation_error;
};

static const struct status_registers *status_registers(enum gpu_generation generation)
{
    static const struct status_registers gfx9 = {
        GFX9_SQ_THREAD_TRACE_MODE,         GFX9_SQ_THREAD_TRACE_WPTR,
        GFX9_SQ_THREAD_TRACE_STATUS,       GFX9_SQ_THREAD_TRACE_CNTR,
        GFX9_SQ_THREAD_TRACE_WPTR__WPTR,   0,
        GFX9_SQ_THREAD_TRACE_STATUS__BUSY, GFX9_SQ_THREAD_TRACE_STATUS__UTC_ERROR,
    };
    static const struct status_registers gfx10 = {
        GFX10_SQ_THREAD_TRACE_CTRL,         GFX10_SQ_THREAD_TRACE_WPTR,
        GFX10_SQ_THREAD_TRACE_STATUS,       GFX10_SQ_THREAD_TRACE_DROPPED_CNTR,
        GFX10_SQ_THREAD_TRACE_WPTR__OFFSET, GFX10_SQ_THREAD_TRACE_STATUS__FINISH_DONE,
        GFX10_SQ_THREAD_TRACE_STATUS__BUSY, GFX10_SQ_THREAD_TRACE_STATUS__UTC_ERR,
    };
    static const struct status_registers gfx11 = {
        GFX11_SQ_THREAD_TRACE_CTRL,         GFX11_SQ_THREAD_TRACE_WPTR,
        GFX11_SQ_THREAD_TRACE_STATUS,       GFX11_SQ_THREAD_TRACE_DROPPED_CNTR,
        GFX11_SQ_THREAD_TRACE_WPTR__OFFSET, GFX11_SQ_THREAD_TRACE_STATUS__FINISH_DONE,
        GFX11_SQ_THREAD_TRACE_STATUS__BUSY, GFX11_SQ_THREAD_TRACE_STATUS__WRITE_ERROR,
    };
    return generation >= GPU_GFX11 ? &gfx11 : generation >= GPU_GFX10 ? &gfx10 : &gfx9;
}

static void set_trace_register(struct pm4_stream *stream, uint32_t reg, uint32_t value)
{
    if (reg < PM4_SH_REGISTERS)
        pm4_set_privileged(stream, reg, value);
    else if (stream->generation >= GPU_GFX12 && stream->ring == PM4_RING_GRAPHICS)
        PM4_PACKET(stream, PM4_SET_UCONFIG_REG_PAIRS, PM4_RESET_FILTER_CAM, pm4_uconfig_offset(reg), value);
    else
        pm4_set_uconfig(stream, reg, value, reg == GFX9_GRBM_GFX_INDEX ? 0 : pm4_cam_reset(stream));
}

static void select_engine(struct pm4_stream *stream, unsigned engine)
{
    set_trace_register(stream, GFX9_GRBM_GFX_INDEX,
                       FIELD(GFX9_GRBM_GFX_INDEX__SE_INDEX, engine) | GFX9_GRBM_GFX_INDEX__INSTANCE_BROADCAST_WRITES);
}

static void select_all_engines(struct pm4_stream *stream)
{
    set_trace_register(stream, GFX9_GRBM_GFX_INDEX,
                       GFX9_GRBM_GFX_INDEX__SE_BROADCAST_WRITES | GFX9_GRBM_GFX_INDEX__SH_BROADCAST_WRITES |
                           GFX9_GRBM_GFX_INDEX__INSTANCE_BROADCAST_WRITES);
}

/* From GFX11 only the pinned clock level does this. */
static void set_perfmon_clock(struct pm4_stream *stream, bool on)
{
    if (stream->generation < GPU_GFX11)
        pm4_set_uconfig(stream, stream->generation == GPU_GFX9 ? GFX9_RLC_PERFMON_CLK_CNTL : GFX10_RLC_PERFMON_CLK_CNTL,
                        on, 0);
}

static void set_sqg_events(struct pm4_stream *stream, bool on)
{
    if (stream->generation >= GPU_GFX12) {
        uint32_t events =
            GFX12_SPI_SQG_EVENT_CTL__ENABLE_SQG_TOP_EVENTS | GFX12_SPI_SQG_EVENT_CTL__ENABLE_SQG_BOP_EVENTS;
        pm4_set_uconfig(stream, GFX12_SPI_SQG_EVENT_CTL, on ? events : 0, 0);
        return;
    }
    uint32_t value =
        FIELD(GFX9_SPI_CONFIG_CNTL__GPR_WRITE_PRIORITY, 0x2c688) | FIELD(GFX9_SPI_CONFIG_CNTL__EXP_PRIORITY_ORDER, 3);
    if (stream->generation >= GPU_GFX10)
        value |= FIELD(GFX10_SPI_CONFIG_CNTL__PS_PKR_PRIORITY_CNTL, 3);
    if (on)
        value |= GFX9_SPI_CONFIG_CNTL__ENABLE_SQG_TOP_EVENTS | GFX9_SPI_CONFIG_CNTL__ENABLE_SQG_BOP_EVENTS;
    pm4_set_uconfig(stream, GFX9_SPI_CONFIG_CNTL, value, 0);
}

static uint32_t control_value(const struct gpu_info *info, bool on)
{
    if (info->generation == GPU_GFX9) {
        uint32_t value = FIELD(GFX9_SQ_THREAD_TRACE_MODE__MODE, 1) | GFX9_SQ_THREAD_TRACE_MODE__AUTOFLUSH_EN |
                         GFX9_SQ_THREAD_TRACE_MODE__TC_PERF_EN;
        for (unsigned stage = 0; stage < 7; stage++)
            value |= FIELD(GFX9_SQ_THREAD_TRACE_MODE__MASK_PS << 3 * stage, 1);
        return on ? value : 0;
    }

    uint32_t value = FIELD(GFX10_SQ_THREAD_TRACE_CTRL__MODE, on) | FIELD(GFX10_SQ_THREAD_TRACE_CTRL__HIWATER, 5) |
                     GFX10_SQ_THREAD_TRACE_CTRL__DRAW_EVENT_EN;
    if (info->generation >= GPU_GFX11)
        value |= FIELD(GFX11_SQ_THREAD_TRACE_CTRL__REG_AT_HWM, 2) | GFX11_SQ_THREAD_TRACE_CTRL__SPI_STALL_EN |
                 GFX11_SQ_THREAD_TRACE_CTRL__SQ_STALL_EN;
    else
        value |= GFX10_SQ_THREAD_TRACE_CTRL__REG_STALL_EN | GFX10_SQ_THREAD_TRACE_CTRL__SPI_STALL_EN |
                 GFX10_SQ_THREAD_TRACE_CTRL__SQ_STALL_EN;
    if (info->generation >= GPU_GFX12)
        value |= GFX12_SQ_THREAD_TRACE_CTRL__UTIL_TIMER;
    else
        value |= GFX10_SQ_THREAD_TRACE_CTRL__UTIL_TIMER | FIELD(GFX10_SQ_THREAD_TRACE_CTRL__RT_FREQ, 2);
    if (info->generation == GPU_GFX10_3 || info->generation == GPU_GFX12)
        value |= FIELD(GFX10_SQ_THREAD_TRACE_CTRL__LOWATER_OFFSET, 4);
    if (info->quirks.sqtt_needs_auto_flush)
        value |= GFX10_SQ_THREAD_TRACE_CTRL__AUTO_FLUSH_MODE;
    return value;
}

static void set_up_gfx9(struct pm4_stream *stream, const struct engine_setup *setup)
{
    uint32_t tokens = ~VEGA_COUNTER_TOKENS & ~(setup->instruction_tokens ? 0 : VEGA_INSTRUCTION_TOKENS);
    set_trace_register(stream, GFX9_SQ_THREAD_TRACE_BASE2,
                       FIELD(GFX9_SQ_THREAD_TRACE_BASE2__ADDR_HI, setup->first_page >> 32));
    set_trace_register(stream, GFX9_SQ_THREAD_TRACE_BASE, setup->first_page);
    set_trace_register(stream, GFX9_SQ_THREAD_TRACE_SIZE, setup->pages);
    set_trace_register(stream, GFX9_SQ_THREAD_TRACE_CTRL, GFX9_SQ_THREAD_TRACE_CTRL__RESET_BUFFER);
    set_trace_register(stream, GFX9_SQ_THREAD_TRACE_MASK,
                       FIELD(GFX9_SQ_THREAD_TRACE_MASK__CU_SEL, setup->detailed_unit) |
                           GFX9_SQ_THREAD_TRACE_MASK__SIMD_EN | GFX9_SQ_THREAD_TRACE_MASK__REG_STALL_EN |
                           GFX9_SQ_THREAD_TRACE_MASK__SPI_STALL_EN | GFX9_SQ_THREAD_TRACE_MASK__SQ_STALL_EN);
    set_trace_register(stream, GFX9_SQ_THREAD_TRACE_TOKEN_MASK,
                       FIELD(GFX9_SQ_THREAD_TRACE_TOKEN_MASK__TOKEN_MASK, tokens) |
                           GFX9_SQ_THREAD_TRACE_TOKEN_MASK__REG_MASK);
    set_trace_register(stream, GFX9_SQ_THREAD_TRACE_PERF_MASK, ~0u);
    set_trace_register(stream, GFX9_SQ_THREAD_TRACE_TOKEN_MASK2, ~0u);
    set_trace_register(stream, GFX9_SQ_THREAD_TRACE_HIWATER, 4);
    set_trace_register(stream, GFX9_SQ_THREAD_TRACE_STATUS, 0);
}

static uint32_t rdna_token_mask(enum gpu_generation generation, const struct engine_setup *setup)
{
    uint32_t value = FIELD(GFX10_SQ_THREAD_TRACE_TOKEN_MASK__REG_INCLUDE, TRACED_REGISTERS) |
                     (setup->instruction_tokens ? 0 : INSTRUCTION_TOKENS);
    if (generation < GPU_GFX11)
        value |= COUNTER_TOKENS;
    if (generation >= GPU_GFX12)
        value |= GFX12_SQ_THREAD_TRACE_TOKEN_MASK__BOP_EVENTS_TOKEN_INCLUDE |
                 GFX12_SQ_THREAD_TRACE_TOKEN_MASK__EXCLUDE_BARRIER_WAIT |
                 FIELD(GFX12_SQ_THREAD_TRACE_TOKEN_MASK__REG_EXCLUDE, 2);
    else if (generation >= GPU_GFX10_3)
        value |= GFX10_SQ_THREAD_TRACE_TOKEN_MASK__BOP_EVENTS_TOKEN_INCLUDE;
    return value;
}

static void set_up_rdna(struct pm4_stream *stream, const struct engine_setup *setup)
{
    bool gfx11 = stream->generation >= GPU_GFX11;
    if (stream->generation >= GPU_GFX12) {
        set_trace_register(stream, GFX12_SQ_THREAD_TRACE_BUF0_SIZE, setup->pages);
        set_trace_register(stream, GFX12_SQ_THREAD_TRACE_BUF0_BASE_LO, setup->first_page);
        set_trace_register(stream, GFX12_SQ_THREAD_TRACE_BUF0_BASE_HI,
                           FIELD(GFX12_SQ_THREAD_TRACE_BUF0_BASE_HI__BASE_HI, setup->first_page >> 32));
        set_trace_register(stream, GFX12_SQ_THREAD_TRACE_WPTR, 0);
    } else {
        set_trace_register(stream, gfx11 ? GFX11_SQ_THREAD_TRACE_BUF0_SIZE : GFX10_SQ_THREAD_TRACE_BUF0_SIZE,
                           FIELD(GFX10_SQ_THREAD_TRACE_BUF0_SIZE__SIZE, setup->pages) |
                               FIELD(GFX10_SQ_THREAD_TRACE_BUF0_SIZE__BASE_HI, setup->first_page >> 32));
        set_trace_register(stream, gfx11 ? GFX11_SQ_THREAD_TRACE_BUF0_BASE : GFX10_SQ_THREAD_TRACE_BUF0_BASE,
                           setup->first_page);
    }
    set_trace_register(stream, gfx11 ? GFX11_SQ_THREAD_TRACE_MASK : GFX10_SQ_THREAD_TRACE_MASK,
                       FIELD(GFX10_SQ_THREAD_TRACE_MASK__WTYPE_INCLUDE, gfx11 ? STAGES_FROM_GFX11 : ALL_STAGES) |
                           FIELD(GFX10_SQ_THREAD_TRACE_MASK__WGP_SEL, setup->detailed_unit));
    set_trace_register(stream, gfx11 ? GFX11_SQ_THREAD_TRACE_TOKEN_MASK : GFX10_SQ_THREAD_TRACE_TOKEN_MASK,
                       rdna_token_mask(stream->generation, setup));
}

/* The limits are aqlprofile's. On GFX11 the write pointer holds the base too, in 29 bits. */
uint64_t sqtt_max_engine_bytes(const struct gpu_info *info)
{
    bool gfx11 = info->generation == GPU_GFX11 || info->generation == GPU_GFX11_5;
    return (1ull << (gfx11 ? 29 : 34)) - SQTT_ALIGN_BYTES;
}

uint64_t sqtt_engine_offset(const struct gpu_info *info, const struct sqtt_config *config, unsigned engine)
{
    uint64_t offset = SQTT_ALIGN_BYTES;
    for (unsigned before = 0; before < engine; before++)
        offset += gpu_engine_traceable(info, before) ? config->engine_bytes : 0;
    return offset;
}

static bool open_stream(struct pm4_stream *stream, const struct gpu_info *info, const struct sqtt_config *config)
{
    if (stream->generation != info->generation || !config->address ||
        (config->address | config->engine_bytes) % SQTT_ALIGN_BYTES || config->engine_bytes < SQTT_MIN_ENGINE_BYTES ||
        config->engine_bytes > sqtt_max_engine_bytes(info))
        return false;
    /* No driver preamble runs before our jobs. This one loads and shadows nothing. */
    if (stream->ring == PM4_RING_GRAPHICS)
        PM4_PACKET(stream, PM4_CONTEXT_CONTROL, 0, 1u << 31, 1u << 31);
    pm4_wait_idle(stream);
    return true;
}

static void switch_ring(struct pm4_stream *stream, bool on)
{
    if (stream->ring == PM4_RING_COMPUTE)
        pm4_set_sh(stream, GFX9_COMPUTE_THREAD_TRACE_ENABLE, on);
    else
        pm4_event(stream, on ? PM4_EVENT_THREAD_TRACE_START : PM4_EVENT_THREAD_TRACE_STOP, 0);
}

bool sqtt_emit_start(struct pm4_stream *stream, const struct gpu_info *info, const struct sqtt_config *config)
{
    if (!open_stream(stream, info, config))
        return false;
    set_perfmon_clock(stream, true);
    set_sqg_events(stream, true);

    for (unsigned engine = 0; engine < info->engine_count; engine++) {
        if (!gpu_engine_traceable(info, engine))
            continue;
        struct engine_setup setup = {
            .first_page = (config->address + sqtt_engine_offset(info, config, engine)) / SQTT_ALIGN_BYTES,
            .pages = config->engine_bytes / SQTT_ALIGN_BYTES,
            .detailed_unit = gpu_detailed_unit(info, engine),
            .instruction_tokens = config->instruction_tokens,
        };
        select_engine(stream, engine);
        if (info->generation == GPU_GFX9)
            set_up_gfx9(stream, &setup);
        else
            set_up_rdna(stream, &setup);
        set_trace_register(stream, status_registers(info->generation)->control, control_value(info, true));
    }
    select_all_engines(stream);
    switch_ring(stream, true);
    /* As PAL does, so that no wave is launched before the start has taken effect. */
    pm4_wait_idle(stream);
    pm4_pad(stream, 0);
    return !stream->overflowed;
}

bool sqtt_emit_stop(struct pm4_stream *stream, const struct gpu_info *info, const struct sqtt_config *config)
{
    if (!open_stream(stream, info, config))
        return false;
    switch_ring(stream, false);
    pm4_event(stream, PM4_EVENT_THREAD_TRACE_FINISH, 0);
    if (info->quirks.sqtt_finish_never_done)
        pm4_wait_idle(stream);

    const struct status_registers *registers = status_registers(info->generation);
    for (unsigned engine = 0; engine < info->engine_count; engine++) {
        if (!gpu_engine_traceable(info, engine))
            continue;
        select_engine(stream, engine);
        if (registers->finish_done && !info->quirks.sqtt_finish_never_done)
            pm4_wait_register(stream, registers->status, registers->finish_done, PM4_NOT_EQUAL);
        set_trace_register(stream, registers->control, control_value(info, false));
        pm4_wait_register(stream, registers->status, registers->busy, PM4_EQUAL);

        uint64_t readback = config->address + engine * sizeof(struct sqtt_readback);
        pm4_read_register(stream, registers->write_pointer, readback + offsetof(struct sqtt_readback, write_pointer));
        pm4_read_register(stream, registers->status, readback + offsetof(struct sqtt_readback, status));
        pm4_read_register(stream, registers->counter, readback + offsetof(struct sqtt_readback, counter));
    }
    select_all_engines(stream);
    set_sqg_events(stream, false);
    set_perfmon_clock(stream, false);
    pm4_pad(stream, 0);
    return !stream->overflowed;
}

struct sqtt_result sqtt_read_result(const struct gpu_info *info, const struct sqtt_config *config, unsigned engine,
                                    const struct sqtt_readback *readback)
{
    const struct status_registers *registers = status_registers(info->generation);
    uint64_t capacity_lines = config->engine_bytes / LINE_BYTES;
    uint64_t lines = readback->write_pointer & registers->lines_mask;
    if (info->quirks.sqtt_wptr_includes_base) {
        uint64_t base_line = (config->address + sqtt_engine_offset(info, config, engine)) / LINE_BYTES;
        uint64_t from_base = (lines - base_line) & registers->lines_mask;
        /* An engine that never wrote may not have loaded its pointer. */
        lines = lines || from_base <= capacity_lines ? from_base : 0;
    }

    struct sqtt_result result = {
        .written_bytes = (lines < capacity_lines ? lines : capacity_lines) * LINE_BYTES,
        .translation_error = readback->status & registers->translation_error,
    };
    if (info->generation == GPU_GFX9) {
        result.full = lines != readback->counter || (readback->status & GFX9_SQ_THREAD_TRACE_STATUS__FULL);
        result.dropped_bytes = readback->counter > lines ? (readback->counter - lines) * LINE_BYTES : 0;
    } else {
        /* The counter of dropped bytes can be non-zero in a whole trace, so it decides nothing. */
        result.full = lines >= capacity_lines - 1;
        result.dropped_bytes = readback->counter;
    }
    return result;
}
