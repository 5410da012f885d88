/* What a thread trace covers, and where it lies in its buffer. Engines are numbered through the dies, in order. */
#pragma once

#include "pm4/counters.h"

#define SQTT_ALIGN_BYTES 4096u
#define SQTT_MIN_ENGINE_BYTES (128u << 10)
#define SQTT_LINE_BYTES 32u
#define SQTT_MAX_DIES 8
#define SQTT_MAX_ENGINES 32
#define SQTT_MAX_COUNTER_TOKENS 8
#define SQTT_MAX_COUNTER_ROUNDS 32

/* GFX9 has no ring of samples. Its shader counters go into the trace instead. */
struct sqtt_counter_tokens {
    uint16_t events[SQTT_MAX_COUNTER_TOKENS];
    uint32_t count;
    uint32_t rounds; /* The period, in units of sqtt_counter_round_clocks. */
};

/* A mask of 0 makes the choice that RADV makes. */
struct sqtt_config {
    uint64_t address;
    uint64_t engine_bytes;
    bool instruction_tokens;
    const struct pm4_counters *counters; /* NULL for none. */
    uint32_t engine_mask, unit_mask, simd_mask;
    bool double_buffered;
    bool clock_markers; /* GFX9: ROCm's readings of the real-time clock, at both ends. */
    struct sqtt_counter_tokens counter_tokens;
};

struct sqtt_readback {
    uint32_t write_pointer, status, counter;
    uint32_t buffer_status; /* Only with two buffers. */
};

/* The buffer's first page. The tokens of each traced engine follow, in one buffer or two. Only the GPU writes here. */
struct sqtt_page {
    struct sqtt_readback stopped[SQTT_MAX_ENGINES], polled[SQTT_MAX_ENGINES];
    uint64_t clocks[SQTT_MAX_DIES];
    uint32_t takes_polls, poll_is_running, answered_poll;
};

#define SQTT_PAGE_ADDRESS(config, member) ((config)->address + offsetof(struct sqtt_page, member))

#define SQTT_FOR_EACH_ENGINE(engine, mask) \
    for (uint32_t left_ = (mask), engine; left_ && (engine = __builtin_ctz(left_), true); left_ &= left_ - 1)

/* The engines that can be traced, and those that are. */
uint32_t sqtt_present_engines(const struct gpu_info *info);
uint32_t sqtt_traced_engines(const struct gpu_info *info, const struct sqtt_config *config);

/* The CUs, or from GFX10 the WGPs, that can be detailed: those of the engine's first array. */
uint32_t sqtt_present_units(const struct gpu_info *info, unsigned engine);
uint32_t sqtt_detailed_unit(const struct gpu_info *info, const struct sqtt_config *config, unsigned engine);
uint32_t sqtt_detailed_simds(const struct gpu_info *info, const struct sqtt_config *config);

uint64_t sqtt_max_engine_bytes(const struct gpu_info *info);
bool sqtt_can_double_buffer(const struct gpu_info *info);

/* The clocks in which each CU of an engine sends that many counters once. */
uint32_t sqtt_counter_round_clocks(const struct gpu_info *info, uint32_t count);

/* Where an engine's first buffer starts. Past the last engine this is the size of the whole. */
uint64_t sqtt_engine_offset(const struct gpu_info *info, const struct sqtt_config *config, unsigned engine);

/* Whether the chip can run it. */
bool sqtt_config_is_sound(const struct gpu_info *info, const struct sqtt_config *config);
