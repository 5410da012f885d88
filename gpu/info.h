/* One GPU, as derived from what the kernel reports. */
#pragma once

#include "gpu/chip.h"

#define GPU_MAX_ENGINES 8
#define GPU_MAX_ARRAYS 2

/* The kernel's answers, under its own names. */
struct gpu_report {
    uint32_t family, external_rev, device_id, pci_rev;
    uint32_t gfx_ip_major, gfx_ip_minor;
    uint32_t num_shader_engines, num_shader_arrays_per_engine;
    uint32_t cu_bitmap[4][4];
    uint32_t num_rb_pipes;
    uint64_t enabled_rb_pipes_mask;
    uint32_t num_tcc_blocks;
    uint64_t tcc_disabled_mask;
    uint32_t num_shader_visible_vgprs;
    uint32_t gpu_counter_khz;
    uint64_t max_engine_khz, max_memory_khz;
    uint32_t vram_type, vram_bit_width;
    uint64_t vram_bytes;
    bool integrated;
    uint32_t tcp_cache_kib, gl1c_cache_kib, gl2c_cache_kib, sqc_inst_cache_kib, sqc_data_cache_kib;
    uint64_t mall_bytes;
    uint64_t high_va_offset;
};

struct gpu_quirks {
    bool sqtt_needs_auto_flush;
    bool sqtt_finish_never_done; /* Waiting for FINISH_DONE would hang. */
    bool sqtt_wptr_includes_base;
};

struct gpu_info {
    const struct gpu_chip *chip;
    enum gpu_generation generation;
    struct gpu_report report;
    struct gpu_quirks quirks;
    uint32_t engine_count; /* Harvested ones included. */
    uint32_t cu_mask[GPU_MAX_ENGINES][GPU_MAX_ARRAYS];
    uint32_t cus_per_engine; /* The least that every working engine has. */
    uint32_t simds_per_cu, waves_per_simd;
    uint32_t vgprs_per_simd, vgpr_granule, sgprs_per_simd, sgpr_granule;
    uint32_t lds_granule_bytes;
    uint32_t l0_cache_bytes, l1_cache_bytes, l2_cache_bytes, mall_bytes;
};

/* False for a chip that is not listed, or whose report does not fit the listing. */
bool gpu_info_init(struct gpu_info *info, const struct gpu_report *report);

/* The whole die with nothing harvested, where there is no kernel to ask. */
void gpu_info_init_nominal(struct gpu_info *info, const struct gpu_chip *chip);

/* The trace runs in an engine's first array, so an engine without one never answers. */
static inline bool gpu_engine_traceable(const struct gpu_info *info, unsigned engine)
{
    return info->cu_mask[engine][0] != 0;
}

/* The CU, or from GFX10 the WGP, whose instructions are traced. */
uint32_t gpu_detailed_unit(const struct gpu_info *info, unsigned engine);
