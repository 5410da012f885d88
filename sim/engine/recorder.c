#include "sim/engine/recorder.h"

#include "gpu/registers.h"
#include "sim/clock.h"
#include "sim/engine/counter_tokens.h"
#include "sim/engine/registers.h"
#include "sim/kernel/power.h"

#define MAX_WAVES 4
#define WAVE_SPACING_CLOCKS 4
#define WAVE_INSTRUCTIONS 2
#define INSTRUCTION_CLOCKS 4

/* Bits of GFX9's token and register masks, which include, and of the later ones, which exclude tokens. */
enum {
    INCLUDE_REGISTER = 1 << 2,
    INCLUDE_WAVE_START = 1 << 3,
    INCLUDE_COMPUTE_REGISTER = 1 << 5,
    INCLUDE_WAVE_END = 1 << 6,
    INCLUDE_EVENT = 1 << 7,
    INCLUDE_ISSUE = 1 << 13,
    INCLUDE_COUNTERS = 1 << 14,
    INCLUDE_USERDATA_REGISTERS = 1 << 3,
    EXCLUDE_WAVES = 1 << 4,
    EXCLUDE_IMMEDIATE = 1 << 5,
    EXCLUDE_REGISTER = 1 << 6,
    EXCLUDE_EVENT = 1 << 7,
    INCLUDE_UCONFIG_REGISTERS = 1 << 2 | 1 << 5,
};

static int64_t began_ns;
static uint32_t shader_khz;
static uint64_t latest_clocks, waves_launched;

/* Shader clocks since the start: real time, or later where synthetic waves have outlasted it. */
static uint64_t now_clocks(void)
{
    uint64_t real_clocks = clock_cycles(clock_now_ns() - began_ns, shader_khz);
    latest_clocks = MAX(latest_clocks + 1, real_clocks);
    return latest_clocks;
}

static bool is_recording(void)
{
    for (unsigned engine = 0; engine < MAX_TRACE_UNITS; engine++)
        if (trace_recording_unit(engine))
            return true;
    return false;
}

void recorder_begin(void)
{
    const struct trace_layout *layout = trace_layout();
    began_ns = clock_now_ns();
    shader_khz = clock_shader_khz(power_pstate());
    latest_clocks = waves_launched = 0;
    for (unsigned engine = 0; engine < MAX_TRACE_UNITS; engine++) {
        struct trace_unit *unit = trace_recording_unit(engine);
        if (unit)
            tokens_header(&unit->tokens, (struct wave){.array = trace_field(unit, layout->array_select),
                                                       .cu = 2 * trace_field(unit, layout->unit_select),
                                                       .simd = trace_field(unit, layout->simd_select)});
    }
}

static bool takes_token(const struct trace_unit *unit, uint32_t gfx9_include, uint32_t later_exclude)
{
    uint32_t mask = trace_field(unit, trace_layout()->token_mask);
    return settings.chip->generation >= SIM_GFX10 ? !(mask & later_exclude) : mask & gfx9_include;
}

void recorder_userdata(const struct stream *stream, uint32_t address, uint32_t value)
{
    if (!is_recording() || settings.no_markers)
        return;
    uint64_t time = now_clocks();
    uint32_t class = settings.chip->generation >= SIM_GFX10 ? INCLUDE_UCONFIG_REGISTERS : INCLUDE_USERDATA_REGISTERS;
    for (unsigned engine = 0; engine < MAX_TRACE_UNITS; engine++) {
        struct trace_unit *unit = trace_recording_unit(engine);
        if (unit && takes_token(unit, INCLUDE_REGISTER, EXCLUDE_REGISTER) &&
            (trace_field(unit, trace_layout()->register_mask) & class))
            tokens_userdata(&unit->tokens, time, stream->ip == IP_COMPUTE, address, value);
    }
}

void recorder_event(const struct stream *stream, unsigned event)
{
    if (!is_recording())
        return;
    uint64_t time = now_clocks();
    for (unsigned engine = 0; engine < MAX_TRACE_UNITS; engine++) {
        struct trace_unit *unit = trace_recording_unit(engine);
        if (unit && takes_token(unit, INCLUDE_EVENT, EXCLUDE_EVENT))
            tokens_event(&unit->tokens, time, stream->ip == IP_COMPUTE, event);
    }
}

static bool takes_stage(const struct trace_unit *unit, enum stage stage)
{
    if (settings.chip->generation >= SIM_GFX10)
        return trace_field(unit, trace_layout()->wave_types) >> stage & 1;
    /* GFX9 has three bits for each stage, in the same order. */
    return trace_field(
        unit, (struct register_field){GFX9_SQ_THREAD_TRACE_MODE, GFX9_SQ_THREAD_TRACE_MODE__MASK_PS << 3 * stage});
}

/* Goes round the engine's active CUs. Waves that run together have different slots. */
static struct wave place_wave(const struct trace_unit *unit, uint64_t number)
{
    const struct chip *chip = settings.chip;
    unsigned engine = unit->tokens.engine % chip->shaders.engines;
    unsigned arrays = chip->shaders.arrays_per_engine;
    struct wave wave = {.array = number % arrays, .simd = number / 3 % 4, .slot = number % 10};
    if (!chip_cu_mask(chip, engine, wave.array))
        wave.array = 0;
    uint32_t cus = chip_cu_mask(chip, engine, wave.array);
    for (uint64_t skip = number / arrays % __builtin_popcount(cus); skip; skip--)
        cus &= cus - 1;
    wave.cu = __builtin_ctz(cus);
    return wave;
}

struct launch {
    unsigned wave_count;
    enum stage stages[MAX_WAVES];
    bool from_compute_ring;
    uint64_t start_clocks, duration_clocks;
};

static void record_edges(struct trace_unit *unit, const struct launch *launch, bool starts)
{
    /* GFX10 gives that bit another meaning, and cannot leave waves out. */
    uint32_t exclude = settings.chip->generation >= SIM_GFX11 ? EXCLUDE_WAVES : 0;
    if (!takes_token(unit, starts ? INCLUDE_WAVE_START : INCLUDE_WAVE_END, exclude))
        return;
    for (unsigned i = 0; i < launch->wave_count; i++) {
        struct wave wave = place_wave(unit, waves_launched + i);
        wave.stage = launch->stages[i];
        wave.from_compute_ring = launch->from_compute_ring;
        uint64_t time = launch->start_clocks + i * WAVE_SPACING_CLOCKS + (starts ? 0 : launch->duration_clocks);
        if (takes_stage(unit, wave.stage))
            tokens_wave(&unit->tokens, time, wave, starts);
    }
}

static bool is_detailed(const struct trace_unit *unit, struct wave wave)
{
    const struct trace_layout *layout = trace_layout();
    uint32_t chosen = trace_field(unit, layout->unit_select), simds = trace_field(unit, layout->simd_select);
    if (wave.array != trace_field(unit, layout->array_select))
        return false;
    return settings.chip->generation >= SIM_GFX10 ? wave.cu / 2 == chosen && wave.simd == simds
                                                  : wave.cu == chosen && (simds >> wave.simd & 1);
}

static void record_instructions(struct trace_unit *unit, const struct launch *launch)
{
    if (!takes_token(unit, INCLUDE_ISSUE, EXCLUDE_IMMEDIATE))
        return;
    uint64_t time = launch->start_clocks + MAX_WAVES * WAVE_SPACING_CLOCKS;
    for (unsigned i = 0; i < launch->wave_count; i++) {
        struct wave wave = place_wave(unit, waves_launched + i);
        for (unsigned n = 0; n < WAVE_INSTRUCTIONS && is_detailed(unit, wave) && takes_stage(unit, launch->stages[i]);
             n++)
            tokens_instruction(&unit->tokens, time += INSTRUCTION_CLOCKS, wave);
    }
}

static void record_program(const struct stream *stream, struct trace_unit *unit)
{
    for (uint32_t address = GFX9_COMPUTE_PGM_LO; address <= GFX9_COMPUTE_PGM_HI; address += 4)
        if (takes_token(unit, INCLUDE_COMPUTE_REGISTER, EXCLUDE_REGISTER))
            tokens_compute_register(&unit->tokens, stream->ip == IP_COMPUTE, address, registers_read(stream, address));
}

/* A CU that counted nothing sends nothing, so there are tokens only after work. */
static void record_counters(const struct stream *stream, enum stage stage)
{
    uint64_t due = counter_tokens_due(stream, stage, latest_clocks);
    for (unsigned engine = 0; due && engine < MAX_TRACE_UNITS; engine++) {
        struct trace_unit *unit = trace_recording_unit(engine);
        if (!unit || !takes_token(unit, INCLUDE_COUNTERS, 0))
            continue;
        uint64_t last = counter_tokens_write(stream, unit, due);
        latest_clocks = MAX(latest_clocks, last);
    }
}

void recorder_work(const struct stream *stream, enum work work, uint64_t size)
{
    if (!size || !is_recording())
        return;
    struct launch launch = {.wave_count = MIN(size, MAX_WAVES),
                            .stages = {STAGE_COMPUTE, STAGE_COMPUTE, STAGE_COMPUTE, STAGE_COMPUTE},
                            .from_compute_ring = stream->ip == IP_COMPUTE,
                            .start_clocks = now_clocks(),
                            .duration_clocks = 64 + 4 * MIN(size, 256)};
    if (work == WORK_DRAW) {
        launch.wave_count = 2;
        launch.stages[0] = settings.chip->generation >= SIM_GFX10 ? STAGE_GEOMETRY : STAGE_VERTEX;
        launch.stages[1] = STAGE_PIXEL;
    }

    for (unsigned engine = 0; engine < MAX_TRACE_UNITS; engine++) {
        struct trace_unit *unit = trace_recording_unit(engine);
        if (!unit)
            continue;
        if (work == WORK_DISPATCH)
            record_program(stream, unit);
        record_edges(unit, &launch, true);
        record_instructions(unit, &launch);
        tokens_filler(&unit->tokens, settings.filler_bytes_per_draw);
        if (settings.dropping_engines >> engine & 1)
            tokens_lost(&unit->tokens);
        else
            record_edges(unit, &launch, false);
    }
    waves_launched += launch.wave_count;
    latest_clocks += launch.duration_clocks + MAX_WAVES * WAVE_SPACING_CLOCKS;
    record_counters(stream, launch.stages[0]);
}
