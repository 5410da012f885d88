/* Values, order and packet forms are those of RADV 26.1, with PAL's way to see a wrap and its idle before the reset. */
#include "pm4/counters.h"

#include "gpu/registers.h"

/* SQ_PERFCOUNTER_CTRL. GFX11 has no VS, ES or LS stage. */
#define ALL_STAGES 0x7fu
#define STAGES_FROM_GFX11 0x55u

#define WHOLE_ENGINE (GFX9_GRBM_GFX_INDEX__SH_BROADCAST_WRITES | GFX9_GRBM_GFX_INDEX__INSTANCE_BROADCAST_WRITES)
#define WHOLE_CHIP (WHOLE_ENGINE | GFX9_GRBM_GFX_INDEX__SE_BROADCAST_WRITES)

enum state {
    STATE_RESET,
    STATE_COUNTING,
    STATE_STOPPED,
};

static void set_state(struct pm4_stream *stream, enum state state)
{
    pm4_set_uconfig(stream, GFX10_CP_PERFMON_CNTL, FIELD(GFX10_CP_PERFMON_CNTL__SPM_PERFMON_STATE, state), 0);
}

static void set_ring(struct pm4_stream *stream, const struct pm4_counters *counters)
{
    /* The write pointer, and the last sample's timestamp, which only a ring that wraps will change. */
    uint64_t first = counters->ring_address;
    uint64_t last = first + counters->ring_bytes - (uint64_t)counters->sample_lines * COUNTER_LINE_BYTES;
    uint32_t control = FIELD(PM4_COPY_DESTINATION, PM4_COPY_L2) | PM4_COPY_CONFIRM;
    PM4_PACKET(stream, PM4_WRITE_DATA, 0, control, first, first >> 32, 0);
    PM4_PACKET(stream, PM4_WRITE_DATA, 0, control, last, last >> 32, 0, 0);

    pm4_set_uconfig(stream, GFX10_RLC_SPM_PERFMON_CNTL,
                    FIELD(GFX10_RLC_SPM_PERFMON_CNTL__PERFMON_SAMPLE_INTERVAL, counters->interval_clocks), 0);
    pm4_set_uconfig(stream, GFX10_RLC_SPM_PERFMON_RING_BASE_LO, first, 0);
    pm4_set_uconfig(stream, GFX10_RLC_SPM_PERFMON_RING_BASE_HI,
                    FIELD(GFX10_RLC_SPM_PERFMON_RING_BASE_HI__RING_BASE_HI, first >> 32), 0);
    pm4_set_uconfig(stream, GFX10_RLC_SPM_PERFMON_RING_SIZE, counters->ring_bytes, 0);
    pm4_set_uconfig(stream, GFX10_RLC_SPM_ACCUM_MODE, 0, 0);
}

static void set_segment_sizes(struct pm4_stream *stream, const struct pm4_counters *counters)
{
    uint32_t global_lines = counters->segments[COUNTER_GLOBAL_SEGMENT].line_count, most_lines = 0, each_engine = 0;
    for (unsigned engine = 0; engine < GPU_MAX_ENGINES; engine++) {
        uint32_t lines = counters->segments[engine].line_count;
        most_lines = lines > most_lines ? lines : most_lines;
        each_engine |= engine < 4 ? lines << 8 * engine : 0;
    }
    if (stream->generation >= GPU_GFX11) {
        pm4_set_uconfig(stream, GFX11_RLC_SPM_PERFMON_SEGMENT_SIZE,
                        FIELD(GFX11_RLC_SPM_PERFMON_SEGMENT_SIZE__TOTAL_NUM_SEGMENT, counters->sample_lines) |
                            FIELD(GFX11_RLC_SPM_PERFMON_SEGMENT_SIZE__GLOBAL_NUM_SEGMENT, global_lines) |
                            FIELD(GFX11_RLC_SPM_PERFMON_SEGMENT_SIZE__SE_NUM_SEGMENT, most_lines),
                        0);
        pm4_set_uconfig(stream, GFX11_RLC_SPM_RING_WRPTR, 0, 0);
        return;
    }
    pm4_set_uconfig(stream, GFX10_RLC_SPM_PERFMON_SEGMENT_SIZE, 0, 0);
    pm4_set_uconfig(stream, GFX10_RLC_SPM_PERFMON_SE3TO0_SEGMENT_SIZE, each_engine, 0);
    pm4_set_uconfig(stream, GFX10_RLC_SPM_PERFMON_GLB_SEGMENT_SIZE,
                    FIELD(GFX10_RLC_SPM_PERFMON_GLB_SEGMENT_SIZE__PERFMON_SEGMENT_SIZE, counters->sample_lines) |
                        FIELD(GFX10_RLC_SPM_PERFMON_GLB_SEGMENT_SIZE__GLOBAL_NUM_LINE, global_lines),
                    0);
}

static void load_muxsel(struct pm4_stream *stream, const struct pm4_counters *counters, unsigned index)
{
    static const struct {
        uint32_t address, data;
    } ports[2][2] = {
        {{GFX10_RLC_SPM_SE_MUXSEL_ADDR, GFX10_RLC_SPM_SE_MUXSEL_DATA},
         {GFX10_RLC_SPM_GLOBAL_MUXSEL_ADDR, GFX10_RLC_SPM_GLOBAL_MUXSEL_DATA}},
        {{GFX11_RLC_SPM_SE_MUXSEL_ADDR, GFX11_RLC_SPM_SE_MUXSEL_DATA},
         {GFX11_RLC_SPM_GLOBAL_MUXSEL_ADDR, GFX11_RLC_SPM_GLOBAL_MUXSEL_DATA}},
    };
    bool gfx11 = stream->generation >= GPU_GFX11, global = index == COUNTER_GLOBAL_SEGMENT;
    const struct counter_segment *segment = &counters->segments[index];
    pm4_set_uconfig(stream, GFX9_GRBM_GFX_INDEX,
                    global ? WHOLE_CHIP : WHOLE_ENGINE | FIELD(GFX9_GRBM_GFX_INDEX__SE_INDEX, index), 0);
    for (size_t line = 0; line < segment->line_count; line++) {
        uint32_t packet[4 + COUNTER_LINE_BYTES / 4] = {
            pm4_header(PM4_WRITE_DATA, sizeof(packet) / 4 - 1),
            FIELD(PM4_COPY_DESTINATION, PM4_COPY_REGISTER) | PM4_WRITE_ONE_ADDRESS | PM4_COPY_CONFIRM,
            ports[gfx11][global].data / 4,
        };
        memcpy(packet + 4, counters->muxsel + (segment->first_line + line) * COUNTER_LINE_VALUES, COUNTER_LINE_BYTES);
        pm4_set_uconfig(stream, ports[gfx11][global].address, line * COUNTER_LINE_BYTES / 4, pm4_cam_reset(stream));
        pm4_emit(stream, packet, sizeof(packet) / 4);
    }
}

void pm4_counters_set_up(struct pm4_stream *stream, const struct pm4_counters *counters)
{
    if (!counters)
        return;
    bool gfx11 = stream->generation >= GPU_GFX11;
    set_state(stream, STATE_RESET);
    pm4_set_uconfig(stream, GFX9_SQ_PERFCOUNTER_CTRL, gfx11 ? STAGES_FROM_GFX11 : ALL_STAGES, 0);
    if (gfx11)
        pm4_set_uconfig(stream, GFX11_SQG_PERFCOUNTER_CTRL, STAGES_FROM_GFX11, 0);
    set_ring(stream, counters);
    set_segment_sizes(stream, counters);
    for (unsigned index = 0; index <= COUNTER_GLOBAL_SEGMENT; index++)
        if (counters->segments[index].line_count)
            load_muxsel(stream, counters, index);

    for (uint32_t i = 0; i < counters->select_count; i++) {
        const struct counter_select *select = &counters->selects[i];
        if (i == 0 || select->grbm_index != select[-1].grbm_index)
            pm4_set_uconfig(stream, GFX9_GRBM_GFX_INDEX, select->grbm_index, 0);
        pm4_set_uconfig(stream, select->reg, select->value, pm4_cam_reset(stream));
    }
    pm4_set_uconfig(stream, GFX9_GRBM_GFX_INDEX, WHOLE_CHIP, 0);
}

void pm4_counters_start(struct pm4_stream *stream, const struct pm4_counters *counters)
{
    if (!counters)
        return;
    set_state(stream, STATE_COUNTING);
    if (stream->ring == PM4_RING_GRAPHICS)
        pm4_event(stream, PM4_EVENT_PERFCOUNTER_START, 0);
    pm4_set_sh(stream, GFX9_COMPUTE_PERFCOUNT_ENABLE, 1);
}

void pm4_counters_stop(struct pm4_stream *stream, const struct pm4_counters *counters)
{
    if (!counters)
        return;
    /* GFX11.0 must not get the event, and GFX10 must count until the reset (Mesa, ac_gpu_info.c). */
    if (stream->ring == PM4_RING_GRAPHICS && stream->generation != GPU_GFX11)
        pm4_event(stream, PM4_EVENT_PERFCOUNTER_STOP, 0);
    pm4_set_sh(stream, GFX9_COMPUTE_PERFCOUNT_ENABLE, 0);
    set_state(stream, stream->generation < GPU_GFX11 ? STATE_COUNTING : STATE_STOPPED);
}

void pm4_counters_reset(struct pm4_stream *stream, const struct pm4_counters *counters)
{
    if (!counters)
        return;
    /* A write that is still under way could fault after the reset. */
    pm4_wait_idle(stream);
    set_state(stream, STATE_RESET);
}
