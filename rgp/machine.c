#include "rgp/machine.h"

#include "common/clock.h"
#include "common/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define HZ_PER_MHZ 1000000ull
#define VRAM_GRANULE_BYTES (256ull << 20) /* The kernel leaves out what it keeps for itself. */

void rgp_describe_cpu(struct rgp_cpu_info *cpu)
{
    *cpu = (struct rgp_cpu_info){
        .vendor = "Unknown",
        .brand = "Unknown",
        .timestamp_hz = NS_PER_SECOND,
        .ram_mib = (uint64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) >> 20,
    };
    FILE *file = fopen("/proc/cpuinfo", "re");
    if (!file)
        return;
    /* The first processor's entry, which a blank line ends. */
    for (char line[256]; fgets(line, sizeof(line), file) && line[0] != '\n';) {
        char *value = line;
        const char *key = text_trim(strsep(&value, ":"));
        if (!value)
            continue;
        if (strcmp(key, "vendor_id") == 0)
            snprintf(cpu->vendor, sizeof(cpu->vendor), "%s", text_trim(value));
        else if (strcmp(key, "model name") == 0)
            snprintf(cpu->brand, sizeof(cpu->brand), "%s", text_trim(value));
        else if (strcmp(key, "cpu MHz") == 0)
            cpu->clock_mhz = strtoul(value, NULL, 10);
        else if (strcmp(key, "siblings") == 0)
            cpu->logical_cores = strtoul(value, NULL, 10);
        else if (strcmp(key, "cpu cores") == 0)
            cpu->physical_cores = strtoul(value, NULL, 10);
    }
    fclose(file);
}

static void describe_memory(struct rgp_asic_info *asic, const struct gpu_report *report)
{
    /* By the kernel's AMDGPU_VRAM_TYPE: RGP's number, and transfers in a clock. */
    static const uint8_t types[][2] = {
        {0x00, 0}, {0x00, 2}, {0x02, 2},  {0x10, 2}, {0x11, 2}, {0x12, 4}, {0x20, 2},
        {0x03, 2}, {0x04, 2}, {0x13, 16}, {0x05, 4}, {0x30, 2}, {0x31, 4},
    };
    if (report->vram_type < ARRAY_LENGTH(types)) {
        asic->memory_type = types[report->vram_type][0];
        asic->memory_ops_per_clock = types[report->vram_type][1];
    }
    asic->vram_bytes = (report->vram_bytes + VRAM_GRANULE_BYTES - 1) / VRAM_GRANULE_BYTES * VRAM_GRANULE_BYTES;
    asic->vram_bus_bits = report->vram_bit_width;
}

/* RGP cannot work with a clock of zero. The last resort is Van Gogh's peak, the chip known to report none. */
static uint64_t trace_clock_hz(uint32_t measured_mhz, uint64_t max_hz, uint32_t van_gogh_mhz)
{
    return measured_mhz ? measured_mhz * HZ_PER_MHZ : max_hz ? max_hz : van_gogh_mhz * HZ_PER_MHZ;
}

static void describe_amd_gpu(struct rgp_asic_info *asic, const struct gpu_info *gpu)
{
    const struct gpu_report *report = &gpu->report;
    *asic = (struct rgp_asic_info){
        .flags = RGP_ASIC_PS1_EVENT_TOKENS,
        .device_id = report->device_id,
        .device_revision = report->pci_rev,
        .vgprs_per_simd = gpu->vgprs_per_simd,
        .sgprs_per_simd = gpu->sgprs_per_simd,
        .engines = gpu->engine_count,
        .cus_per_engine = gpu->cus_per_engine,
        .simds_per_cu = gpu->simds_per_cu,
        .waves_per_simd = gpu->waves_per_simd,
        .min_vgpr_alloc = gpu->vgpr_granule / (gpu->generation >= GPU_GFX10 ? 2 : 1), /* Counted for wave64. */
        .vgpr_granule = gpu->vgpr_granule,
        .min_sgpr_alloc = gpu->sgpr_granule,
        .sgpr_granule = gpu->sgpr_granule,
        .hardware_contexts = 8,
        .gpu_type = report->integrated ? RGP_GPU_INTEGRATED : RGP_GPU_DISCRETE,
        .gfxip_level = rgp_generations[gpu->generation].gfxip_level,
        .l2_cache_bytes = gpu->l2_cache_bytes,
        .l0_cache_bytes = gpu->l0_cache_bytes,
        .lds_bytes = 64 << 10,
        .primitives_per_clock = (float)gpu->engine_count * (gpu->generation == GPU_GFX10 ? 2.0F : 1.0F),
        .timestamp_hz = report->gpu_counter_khz * 1000ull,
        .max_shader_hz = report->max_engine_khz / 1000 * HZ_PER_MHZ,
        .max_memory_hz = report->max_memory_khz / 1000 * HZ_PER_MHZ,
        .lds_granule_bytes = gpu->lds_granule_bytes,
        .l1_cache_bytes = gpu->l1_cache_bytes,
        .instruction_cache_bytes = report->sqc_inst_cache_kib << 10,
        .scalar_cache_bytes = report->sqc_data_cache_kib << 10,
        .mall_bytes = gpu->mall_bytes,
    };
    snprintf(asic->name, sizeof(asic->name), "%s", gpu->chip->name);
    for (unsigned engine = 0; engine < GPU_MAX_ENGINES; engine++)
        for (unsigned array = 0; array < GPU_MAX_ARRAYS; array++)
            asic->cu_mask[engine][array] = gpu->cu_mask[engine][array];
    describe_memory(asic, report);
}

void rgp_describe_gpu(struct rgp_asic_info *asic, const struct capture *capture)
{
    const struct capture_device *device = capture->device;
    if (device->gpu.chip) {
        describe_amd_gpu(asic, &device->gpu);
        asic->trace_shader_hz = trace_clock_hz(capture->trace.shader_mhz, asic->max_shader_hz, 1300);
        asic->trace_memory_hz = trace_clock_hz(capture->trace.memory_mhz, asic->max_memory_hz, 687);
        return;
    }
    *asic = (struct rgp_asic_info){
        .device_id = device->device_id,
        .gpu_type = device->integrated ? RGP_GPU_INTEGRATED : RGP_GPU_DISCRETE,
        .timestamp_hz = device->timestamp_hz,
    };
    snprintf(asic->name, sizeof(asic->name), "%s", device->name);
}
