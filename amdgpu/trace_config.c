#include "amdgpu/trace_config.h"

static bool check_engines(const struct sqtt_config *config, const struct gpu_info *info, struct problem *problem)
{
    uint32_t present = sqtt_present_engines(info), missing = config->engine_mask & ~present;
    if (!missing)
        return true;
    problem_set(problem, "this %s has no shader engine %s", info->chip->name, mask_name(missing).text);
    return problem_advise(problem, "set " SETTING_PREFIX "SHADER_ENGINES to any of %s", mask_name(present).text);
}

static bool check_unit(const struct sqtt_config *config, const struct gpu_info *info, struct problem *problem)
{
    uint32_t in_all = ~0u, lacking = 0;
    SQTT_FOR_EACH_ENGINE (engine, sqtt_traced_engines(info, config)) {
        in_all &= sqtt_present_units(info, engine);
        lacking |= config->unit_mask & ~sqtt_present_units(info, engine) ? 1u << engine : 0;
    }
    if (!lacking)
        return true;
    problem_set(problem, "there is no %s %s in the first array of shader engine %s",
                info->generation == GPU_GFX9 ? "CU" : "WGP", mask_name(config->unit_mask).text,
                mask_name(lacking).text);
    return problem_advise(problem, "set " SETTING_PREFIX "CU to %s%s, or leave that engine out of SHADER_ENGINES",
                          in_all ? "one of " : "auto", mask_name(in_all).text);
}

static bool check_generation(const struct sqtt_config *config, const struct gpu_info *info, struct problem *problem)
{
    const char *generation = gpu_generation_name(info->generation);
    if (info->generation != GPU_GFX9 && __builtin_popcount(config->simd_mask) > 1) {
        problem_set(problem, "%s traces the instructions of one SIMD, not of %s", generation,
                    mask_name(config->simd_mask).text);
        return problem_advise(problem, "set " SETTING_PREFIX "SIMD to one number");
    }
    if (config->double_buffered && !sqtt_can_double_buffer(info)) {
        problem_set(problem, "STREAM needs GFX9 or GFX12, and %s is %s", info->chip->name, generation);
        return problem_advise(problem, "unset " SETTING_PREFIX "STREAM, and raise BUFFER_MIB instead");
    }
    return true;
}

static bool check_size(const struct sqtt_config *config, const struct gpu_info *info, struct problem *problem)
{
    uint64_t chip_mib = sqtt_max_engine_bytes(info) >> 20;
    uint64_t file_mib = MAX_TRACE_MIB / __builtin_popcount(sqtt_traced_engines(info, config));
    uint64_t most_mib = chip_mib < file_mib ? chip_mib : file_mib;
    if (config->engine_bytes >> 20 <= most_mib)
        return true;
    if (chip_mib < file_mib)
        problem_set(problem, "%s takes at most %u MiB for each engine", info->chip->name, (unsigned)chip_mib);
    else
        problem_set(problem, "the trace buffers are too large: all engines together take at most %d MiB",
                    MAX_TRACE_MIB);
    return problem_advise(problem, "set " SETTING_PREFIX "BUFFER_MIB to %u or less", (unsigned)most_mib);
}

bool trace_config_init(struct sqtt_config *config, const struct gpu_info *info, const struct settings *settings,
                       struct problem *problem)
{
    const struct trace_controls *controls = &settings->controls;
    *config = (struct sqtt_config){
        .engine_bytes = (uint64_t)settings->buffer_mib << 20,
        .instruction_tokens = settings->detail == DETAIL_INSTRUCTIONS,
        .engine_mask = controls->engine_mask,
        .unit_mask = controls->unit_mask,
        .simd_mask = controls->simd_mask,
        .double_buffered = controls->stream,
        .clock_markers = info->generation == GPU_GFX9 && (controls->formats & FORMAT_ATT),
    };
    return check_engines(config, info, problem) && check_unit(config, info, problem) &&
           check_generation(config, info, problem) && check_size(config, info, problem);
}

bool trace_config_add_counter_tokens(struct sqtt_config *config, const struct gpu_info *info,
                                     const struct settings *settings, const struct spm_request *request,
                                     struct problem *problem)
{
    if (info->generation != GPU_GFX9 || !request->event_count)
        return true;
    uint32_t interval = settings->counter_interval, shortest = sqtt_counter_round_clocks(info, request->event_count);
    uint32_t longest = shortest * SQTT_MAX_COUNTER_ROUNDS;
    if (settings_given(settings, "COUNTER_INTERVAL") && (interval < shortest || interval > longest)) {
        problem_set(problem, "%s cannot sample these counters every %u clocks", info->chip->name, interval);
        return problem_advise(problem, "set " SETTING_PREFIX "COUNTER_INTERVAL from %u to %u", shortest, longest);
    }

    struct sqtt_counter_tokens *tokens = &config->counter_tokens;
    tokens->rounds = interval < longest ? (interval + shortest / 2) / shortest : SQTT_MAX_COUNTER_ROUNDS;
    for (; tokens->count < request->event_count && tokens->count < SQTT_MAX_COUNTER_TOKENS; tokens->count++)
        tokens->events[tokens->count] = request->events[tokens->count]->number;
    return true;
}

bool trace_config_request_counters(struct spm_request *request, const struct gpu_info *info,
                                   const struct settings *settings, struct problem *problem)
{
    if (!spm_request_init(request, info->chip, settings->counters, problem))
        return false;
    if (!request->event_count || info->generation == GPU_GFX9 || (settings->controls.formats & FORMAT_RGP))
        return true;
    request->event_count = 0;
    if (!settings_given(settings, "COUNTERS"))
        return true;
    problem_set(problem, "the att format has no place for the counters' samples");
    return problem_advise(problem, "set " SETTING_PREFIX "FORMAT to rgp,att");
}

bool trace_config_try(struct sqtt_config *config, struct spm_layout *layout, const struct gpu_info *info,
                      const struct settings *settings, struct problem *problem)
{
    struct spm_request request;
    if (!trace_config_init(config, info, settings, problem) ||
        !trace_config_request_counters(&request, info, settings, problem) ||
        !trace_config_add_counter_tokens(config, info, settings, &request, problem))
        return false;
    if (!request.event_count || info->generation == GPU_GFX9)
        return true;
    config->counters = &layout->program;
    return spm_layout_init(layout, info, &request, settings->counter_interval, problem);
}
