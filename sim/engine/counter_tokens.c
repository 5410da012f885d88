/* The period and the order of the tokens follow aqlprofile and ROCm's decoder. */
#include "sim/engine/counter_tokens.h"

#include "gpu/field.h"
#include "gpu/registers.h"
#include "sim/engine/registers.h"

#define BANKS 2
#define TOKEN_CLOCKS 4
#define PERFMON_COUNTING 1

static uint32_t select_of(const struct stream *stream, unsigned slot)
{
    return registers_read(stream, GFX9_SQ_PERFCOUNTER0_SELECT + 4 * slot);
}

static unsigned banks_in_use(const struct stream *stream)
{
    unsigned slots = BANKS * BANK_COUNTERS;
    while (slots && !FIELD_OF(GFX9_SQ_PERFCOUNTER0_SELECT__PERF_SEL, select_of(stream, slots - 1)))
        slots--;
    return (slots + BANK_COUNTERS - 1) / BANK_COUNTERS;
}

/* A bank's turn takes a slot for each CU, and one more. */
static uint32_t bank_clocks(void)
{
    uint32_t cus = 0;
    for (unsigned engine = 0; engine < settings.chip->shaders.engines; engine++)
        cus += __builtin_popcount(chip_cu_mask(settings.chip, engine, 0));
    return (1 + cus / MAX(settings.chip->shaders.engines, 1)) * TOKEN_CLOCKS;
}

uint64_t counter_tokens_due(const struct stream *stream, enum stage stage, uint64_t clocks)
{
    if (settings.chip->generation != SIM_GFX9)
        return 0;
    uint32_t control = registers_read(stream, GFX9_SQ_PERFCOUNTER_CTRL);
    uint32_t state = FIELD_OF(GFX9_CP_PERFMON_CNTL__PERFMON_STATE, registers_read(stream, GFX9_CP_PERFMON_CNTL));
    if (state != PERFMON_COUNTING || !registers_read(stream, GFX9_RLC_PERFMON_CLK_CNTL) || !(control >> stage & 1) ||
        (stage == STAGE_COMPUTE && !registers_read(stream, GFX9_COMPUTE_PERFCOUNT_ENABLE)))
        return 0;
    uint64_t period =
        (uint64_t)banks_in_use(stream) * bank_clocks() * (FIELD_OF(GFX9_SQ_PERFCOUNTER_CTRL__CNTR_RATE, control) + 1);
    return period ? (clocks / period + 1) * period : 0;
}

/* Differs for each event, engine, CU and SIMD. docs/simulator.md states it. */
static uint32_t signal_of(uint32_t select, unsigned engine, unsigned cu)
{
    uint32_t event = FIELD_OF(GFX9_SQ_PERFCOUNTER0_SELECT__PERF_SEL, select);
    return event ? (event + 2 * engine + cu) * FIELD_OF(GFX9_SQ_PERFCOUNTER0_SELECT__SIMD_MASK, select) : 0;
}

uint64_t counter_tokens_write(const struct stream *stream, struct trace_unit *unit, uint64_t clocks)
{
    unsigned engine = unit->tokens.engine;
    uint32_t cus = chip_cu_mask(settings.chip, engine % settings.chip->shaders.engines, 0) &
                   registers_read(stream, GFX9_SQ_PERFCOUNTER_MASK) &
                   trace_field(unit, (struct register_field){GFX9_SQ_THREAD_TRACE_PERF_MASK,
                                                             GFX9_SQ_THREAD_TRACE_PERF_MASK__SH0_MASK});
    uint64_t time = clocks;
    for (unsigned bank = 0; bank < banks_in_use(stream); bank++) {
        for (uint32_t left = cus; left; left &= left - 1) {
            unsigned cu = __builtin_ctz(left);
            uint32_t counts[BANK_COUNTERS];
            for (unsigned i = 0; i < BANK_COUNTERS; i++)
                counts[i] = signal_of(select_of(stream, bank * BANK_COUNTERS + i), engine, cu);
            time = clocks + bank * bank_clocks() + cu * TOKEN_CLOCKS;
            tokens_counters(&unit->tokens, time, cu, bank, counts);
        }
    }
    return time;
}
