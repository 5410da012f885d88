/* The derivations follow Mesa 26.1.6 (ac_gpu_info.c, ac_sqtt.c), so that RGP is told what RADV would tell it. */
#include "gpu/info.h"

#include <strings.h>

#define KIB 1024u
#define MIB (1024u * 1024u)

static const struct {
    uint32_t major, minor;
} ip_versions[GPU_GENERATION_COUNT] = {{9, 0}, {10, 1}, {10, 3}, {11, 0}, {11, 5}, {12, 0}};

/* Revision ranges are open-ended, so a newer chip can fall into one. Before GFX11 kernels gave no true minor. */
static bool ip_version_fits(enum gpu_generation generation, const struct gpu_report *report)
{
    return report->gfx_ip_major == ip_versions[generation].major &&
           (generation < GPU_GFX11 || report->gfx_ip_minor == ip_versions[generation].minor);
}

static bool derive_compute_units(struct gpu_info *info)
{
    const struct gpu_report *report = &info->report;
    uint32_t arrays = report->num_shader_arrays_per_engine;
    uint32_t max_engines = info->generation >= GPU_GFX11 ? GPU_MAX_ENGINES : 4;
    if (report->num_shader_engines > max_engines || arrays > GPU_MAX_ARRAYS)
        return false;

    uint32_t cus = 0, working_engines = 0;
    bool traceable = false;
    info->engine_count = report->num_shader_engines;
    for (unsigned engine = 0; engine < info->engine_count; engine++) {
        uint32_t cus_before = cus;
        for (unsigned array = 0; array < arrays; array++) {
            /* The kernel's table has four rows, so later engines continue in its upper columns. */
            info->cu_mask[engine][array] = report->cu_bitmap[engine % 4][engine / 4 * 2 + array];
            cus += __builtin_popcount(info->cu_mask[engine][array]);
        }
        working_engines += cus > cus_before || info->generation < GPU_GFX10_3;
        traceable |= gpu_engine_traceable(info, engine);
    }
    if (!traceable || !working_engines || !arrays)
        return false;

    uint32_t cus_per_unit = info->generation >= GPU_GFX10 ? 2 : 1;
    info->cus_per_engine = cus / (working_engines * arrays * cus_per_unit) * cus_per_unit * arrays;
    return true;
}

static void derive_register_files(struct gpu_info *info)
{
    bool rdna = info->generation >= GPU_GFX10;
    info->simds_per_cu = rdna ? 2 : 4;
    info->waves_per_simd = info->generation >= GPU_GFX10_3 ? 16 : rdna ? 20 : 10;
    info->sgpr_granule = rdna ? 108 : 16;
    info->sgprs_per_simd = rdna ? info->sgpr_granule * info->waves_per_simd : 800;
    info->vgprs_per_simd = info->report.num_shader_visible_vgprs;
    if (!info->vgprs_per_simd)
        info->vgprs_per_simd = info->chip->large_vgpr_file ? 1536 : rdna ? 1024 : 256;
    info->vgpr_granule = info->generation >= GPU_GFX10_3 ? info->vgprs_per_simd / 64 : rdna ? 8 : 4;
    info->lds_granule_bytes = info->generation >= GPU_GFX10_3 ? 1024 : 512;
}

static void derive_caches(struct gpu_info *info)
{
    const struct gpu_report *report = &info->report;
    if (!info->chip->l2_kib_per_block) {
        info->l0_cache_bytes = report->tcp_cache_kib * KIB;
        info->l1_cache_bytes = report->gl1c_cache_kib * KIB;
        info->l2_cache_bytes = report->gl2c_cache_kib * KIB;
        info->mall_bytes = (report->mall_bytes + MIB - 1) / MIB * MIB;
        return;
    }
    uint32_t blocks = report->num_tcc_blocks;
    if (info->generation >= GPU_GFX10)
        blocks -= __builtin_popcountll(report->tcc_disabled_mask);
    info->l0_cache_bytes = (info->generation >= GPU_GFX11 ? 32 : 16) * KIB;
    info->l1_cache_bytes = (info->generation >= GPU_GFX11 ? 256 : 128) * KIB;
    info->l2_cache_bytes = blocks * info->chip->l2_kib_per_block * KIB;
    info->mall_bytes = blocks * info->chip->mall_mib_per_block * MIB;
}

bool gpu_info_init(struct gpu_info *info, const struct gpu_report *report)
{
    const struct gpu_chip *chip = gpu_chip_by_revision(report->family, report->external_rev);
    if (!chip || !ip_version_fits(chip->generation, report))
        return false;

    bool rbs_harvested = (uint32_t)__builtin_popcountll(report->enabled_rb_pipes_mask) != report->num_rb_pipes;
    *info = (struct gpu_info){
        .chip = chip,
        .generation = chip->generation,
        .report = *report,
        .quirks.sqtt_needs_auto_flush = chip->generation == GPU_GFX10_3,
        .quirks.sqtt_finish_never_done = chip->finish_needs_every_rb && rbs_harvested,
        .quirks.sqtt_wptr_includes_base = chip->generation == GPU_GFX11,
    };
    derive_register_files(info);
    derive_caches(info);
    return derive_compute_units(info);
}

void gpu_info_init_nominal(struct gpu_info *info, const struct gpu_chip *chip)
{
    struct gpu_report report = {
        .family = chip->family,
        .external_rev = chip->first_revision,
        .gfx_ip_major = ip_versions[chip->generation].major,
        .gfx_ip_minor = ip_versions[chip->generation].minor,
        .num_shader_engines = chip->engines,
        .num_shader_arrays_per_engine = chip->arrays_per_engine,
        .num_tcc_blocks = chip->l2_blocks,
    };
    for (unsigned engine = 0; engine < chip->engines; engine++)
        for (unsigned array = 0; array < chip->arrays_per_engine; array++)
            report.cu_bitmap[engine % 4][engine / 4 * 2 + array] = (1u << chip->cus_per_array) - 1;
    gpu_info_init(info, &report);
}

uint32_t gpu_detailed_unit(const struct gpu_info *info, unsigned engine)
{
    uint32_t cus = info->cu_mask[engine][0];
    if (info->generation >= GPU_GFX12)
        return 0;
    if (info->generation >= GPU_GFX11)
        return (31 - __builtin_clz(cus)) / 2;
    /* RADV counts the first active CU from 1 here, and it is RADV's choice that has run on hardware. */
    return ffs((int)cus) / (info->generation >= GPU_GFX10 ? 2 : 1);
}
