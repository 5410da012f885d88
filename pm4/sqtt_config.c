#include "pm4/sqtt_config.h"

#define ALL_SIMDS 0xfu

_Static_assert(sizeof(struct sqtt_page) <= SQTT_ALIGN_BYTES, "the tokens start on the second page");

uint32_t sqtt_present_engines(const struct gpu_info *info)
{
    uint32_t mask = 0;
    for (unsigned engine = 0; engine < info->engine_count * (info->chip->dies ? info->chip->dies : 1); engine++)
        mask |= (uint32_t)gpu_engine_traceable(info, engine % info->engine_count) << engine;
    return mask;
}

uint32_t sqtt_traced_engines(const struct gpu_info *info, const struct sqtt_config *config)
{
    return config->engine_mask ? config->engine_mask : sqtt_present_engines(info);
}

uint32_t sqtt_present_units(const struct gpu_info *info, unsigned engine)
{
    uint32_t units = 0;
    for (uint32_t cus = info->cu_mask[engine % info->engine_count][0]; cus; cus &= cus - 1)
        units |= 1u << __builtin_ctz(cus) / (info->generation >= GPU_GFX10 ? 2 : 1);
    return units;
}

uint32_t sqtt_detailed_unit(const struct gpu_info *info, const struct sqtt_config *config, unsigned engine)
{
    return config->unit_mask ? (uint32_t)__builtin_ctz(config->unit_mask)
                             : gpu_detailed_unit(info, engine % info->engine_count);
}

uint32_t sqtt_detailed_simds(const struct gpu_info *info, const struct sqtt_config *config)
{
    return config->simd_mask ? config->simd_mask : info->generation == GPU_GFX9 ? ALL_SIMDS : 1;
}

/* The limits are aqlprofile's. On GFX11 the write pointer holds the base too, in 29 bits. */
uint64_t sqtt_max_engine_bytes(const struct gpu_info *info)
{
    bool gfx11 = info->generation == GPU_GFX11 || info->generation == GPU_GFX11_5;
    return (1ull << (gfx11 ? 29 : 34)) - SQTT_ALIGN_BYTES;
}

bool sqtt_can_double_buffer(const struct gpu_info *info)
{
    return info->generation == GPU_GFX9 || info->generation == GPU_GFX12;
}

/* aqlprofile's formula. A token holds four counters and takes four clocks. */
uint32_t sqtt_counter_round_clocks(const struct gpu_info *info, uint32_t count)
{
    return (1 + info->cus_per_engine) * ((count + 3) & ~3u);
}

uint64_t sqtt_engine_offset(const struct gpu_info *info, const struct sqtt_config *config, unsigned engine)
{
    uint64_t earlier = __builtin_popcountll(sqtt_traced_engines(info, config) & ((UINT64_C(1) << engine) - 1));
    return SQTT_ALIGN_BYTES + earlier * config->engine_bytes * (config->double_buffered ? 2 : 1);
}

static bool buffer_is_sound(const struct gpu_info *info, const struct sqtt_config *config)
{
    return config->address && (config->address | config->engine_bytes) % SQTT_ALIGN_BYTES == 0 &&
           config->engine_bytes >= SQTT_MIN_ENGINE_BYTES && config->engine_bytes <= sqtt_max_engine_bytes(info) &&
           (!config->double_buffered || sqtt_can_double_buffer(info));
}

static bool choice_is_sound(const struct gpu_info *info, const struct sqtt_config *config)
{
    SQTT_FOR_EACH_ENGINE (engine, sqtt_traced_engines(info, config))
        if (!(sqtt_present_engines(info) >> engine & 1) || (config->unit_mask & ~sqtt_present_units(info, engine)))
            return false;
    return config->simd_mask <= ALL_SIMDS &&
           (info->generation == GPU_GFX9 || __builtin_popcount(config->simd_mask) <= 1);
}

bool sqtt_config_is_sound(const struct gpu_info *info, const struct sqtt_config *config)
{
    const struct sqtt_counter_tokens *tokens = &config->counter_tokens;
    if (info->generation != GPU_GFX9 && (config->clock_markers || tokens->count))
        return false;
    if (tokens->count > SQTT_MAX_COUNTER_TOKENS || (tokens->count && tokens->rounds - 1 >= SQTT_MAX_COUNTER_ROUNDS))
        return false;
    return buffer_is_sound(info, config) && choice_is_sound(info, config);
}
