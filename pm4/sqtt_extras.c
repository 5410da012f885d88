/* The registers and their order are aqlprofile's. */
#include "pm4/sqtt_extras.h"

#include "gpu/registers.h"
#include "gpu/rocm_marker.h"
#include "pm4/sqtt_engine.h"

/* SQ_PERFCOUNTER_CTRL: every stage and, where the chip has such a mask, every VMID. */
#define COUNT_ALL_WAVES 0xffff007fu

enum perfmon_state {
    PERFMON_RESET,
    PERFMON_START,
    PERFMON_STOP,
};

static void set_perfmon_state(struct pm4_stream *stream, enum perfmon_state state)
{
    set_trace_register(stream, GFX9_CP_PERFMON_CNTL, FIELD(GFX9_CP_PERFMON_CNTL__PERFMON_STATE, state));
}

static void switch_counting(struct pm4_stream *stream, bool on)
{
    if (stream->ring == PM4_RING_GRAPHICS)
        pm4_event(stream, on ? PM4_EVENT_PERFCOUNTER_START : PM4_EVENT_PERFCOUNTER_STOP, 0);
    pm4_set_sh(stream, GFX9_COMPUTE_PERFCOUNT_ENABLE, on);
}

uint32_t counter_tokens_unit_mask(const struct sqtt_config *config)
{
    return config->counter_tokens.count && config->unit_mask ? config->unit_mask : ~0u;
}

void counter_tokens_start(struct pm4_stream *stream, const struct gpu_info *info, const struct sqtt_config *config)
{
    const struct sqtt_counter_tokens *tokens = &config->counter_tokens;
    if (!tokens->count)
        return;
    set_perfmon_state(stream, PERFMON_RESET);
    uint32_t sources = FIELD(GFX9_SQ_PERFCOUNTER0_SELECT__SIMD_MASK, sqtt_detailed_simds(info, config)) |
                       GFX9_SQ_PERFCOUNTER0_SELECT__SQC_BANK_MASK | GFX9_SQ_PERFCOUNTER0_SELECT__SQC_CLIENT_MASK;
    for (unsigned slot = 0; slot < SQTT_MAX_COUNTER_TOKENS; slot++)
        set_trace_register(stream, GFX9_SQ_PERFCOUNTER0_SELECT + 4 * slot,
                           slot < tokens->count ? tokens->events[slot] | sources : 0);
    set_trace_register(stream, GFX9_SQ_PERFCOUNTER_MASK, counter_tokens_unit_mask(config));
    set_trace_register(stream, GFX9_SQ_PERFCOUNTER_CTRL,
                       COUNT_ALL_WAVES | FIELD(GFX9_SQ_PERFCOUNTER_CTRL__CNTR_RATE, tokens->rounds - 1));
    switch_counting(stream, true);
    set_perfmon_state(stream, PERFMON_START);
}

void counter_tokens_stop(struct pm4_stream *stream, const struct sqtt_config *config)
{
    if (!config->counter_tokens.count)
        return;
    switch_counting(stream, false);
    set_perfmon_state(stream, PERFMON_STOP);
    set_perfmon_state(stream, PERFMON_RESET);
}

/* ROCm uses USERDATA_3, where these words would break RGP's markers. The att writer moves them there. */
void emit_clock_markers(struct pm4_stream *stream, const struct gpu_info *info, const struct sqtt_config *config)
{
    const uint32_t channel = GFX9_SQ_THREAD_TRACE_USERDATA_1;
    uint32_t engines = config->clock_markers ? sqtt_traced_engines(info, config) : 0;
    for (unsigned die = 0; engines; die++, engines >>= info->engine_count) {
        if (!(engines & ((1u << info->engine_count) - 1)))
            continue;
        uint32_t begun = die_begin(stream, info, die);
        uint64_t reading = SQTT_PAGE_ADDRESS(config, clocks) + die * sizeof(uint64_t);
        set_trace_register(stream, channel, ROCM_CLOCK);
        pm4_copy(stream, PM4_COPY_CLOCK, 0, PM4_COPY_L2, reading, PM4_COPY_64_BITS | PM4_COPY_CONFIRM);
        pm4_copy(stream, PM4_COPY_L2, reading, PM4_COPY_REGISTER, channel / 4, 0);
        pm4_copy(stream, PM4_COPY_L2, reading + 4, PM4_COPY_REGISTER, channel / 4, 0);
        pm4_copy(stream, PM4_COPY_CLOCK, 0, PM4_COPY_REGISTER, channel / 4, PM4_COPY_CONFIRM);
        die_end(stream, info, begun);
    }
}
