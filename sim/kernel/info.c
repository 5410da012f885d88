#include "sim/kernel/info.h"

#include "sim/clock.h"
#include "sim/kernel/buffer.h"
#include "sim/kernel/power.h"
#include "sim/kernel/vm.h"
#include "sim/util.h"

#include <amdgpu_drm.h>
#include <errno.h>
#include <string.h>

const struct ring_rules ring_rules[IP_COUNT] = {
    [IP_GFX] = {.count = 1, .max_ibs = 192, .ib_start_alignment_bytes = 32, .ib_size_alignment_bytes = 32},
    [IP_COMPUTE] = {.count = 4, .max_ibs = 125, .ib_start_alignment_bytes = 32, .ib_size_alignment_bytes = 32},
    [IP_SDMA] = {.count = 2, .max_ibs = 49, .ib_start_alignment_bytes = 256, .ib_size_alignment_bytes = 4},
};

/* Debian 12's headers lack these queries, and call the fields below padding or leave them out. */
enum {
    QUERY_MAX_IBS = 0x22,
    QUERY_GPUVM_FAULT = 0x23,
    SENSOR_PEAK_SHADER_CLOCK = 0xa,
    SENSOR_PEAK_MEMORY_CLOCK = 0xb,
};
#define FIELD_AFTER(object, field) (&(object).field + 1)

struct device_info_tail {
    uint64_t min_shader_khz, min_memory_khz;
    uint32_t vector_cache_kib, scalar_caches_per_wgp, scalar_data_kib, instruction_kib, l1_kib, l2_kib;
    uint64_t infinity_cache_bytes;
    uint32_t high_backends_mask, shadow_and_save_areas[4];
};
#define DEVICE_INFO_TAIL_OFFSET (offsetof(struct drm_amdgpu_info_device, tcc_disabled_mask) + sizeof(uint64_t))

static void copy_string(char *buffer, __kernel_size_t *length, const char *text)
{
    /* The caller adds the terminator. */
    size_t room_bytes = *length;
    *length = strlen(text);
    if (buffer)
        memcpy(buffer, text, MIN(room_bytes, *length));
}

int info_version_ioctl(struct file *file, void *argument)
{
    (void)file;
    struct drm_version *args = argument;
    args->version_major = 3;
    args->version_minor = (int)settings.drm_minor;
    args->version_patchlevel = 0;
    copy_string(args->name, &args->name_len, "amdgpu");
    copy_string(args->date, &args->date_len, "20150101");
    copy_string(args->desc, &args->desc_len, "AMD GPU (simulated)");
    return 0;
}

int info_client_ioctl(struct file *file, void *argument)
{
    (void)file;
    struct drm_client *args = argument;
    args->auth = 1;
    return args->idx ? -EINVAL : 0;
}

int info_capability_ioctl(struct file *file, void *argument)
{
    (void)file;
    struct drm_get_cap *args = argument;
    switch (args->capability) {
    case DRM_CAP_PRIME:
        args->value = DRM_PRIME_CAP_IMPORT | DRM_PRIME_CAP_EXPORT;
        return 0;
    case DRM_CAP_TIMESTAMP_MONOTONIC:
    case DRM_CAP_SYNCOBJ:
    case DRM_CAP_SYNCOBJ_TIMELINE:
    case DRM_CAP_ADDFB2_MODIFIERS:
        args->value = 1;
        return 0;
    default:
        return -EINVAL;
    }
}

static int answer(const struct drm_amdgpu_info *args, const void *data, size_t size_bytes)
{
    memcpy(USER_POINTER(args->return_pointer), data, MIN(size_bytes, args->return_size));
    return 0;
}

static int answer_32(const struct drm_amdgpu_info *args, uint32_t value)
{
    return answer(args, &value, sizeof(value));
}

static int answer_64(const struct drm_amdgpu_info *args, uint64_t value)
{
    return answer(args, &value, sizeof(value));
}

static void describe_shaders(const struct chip *chip, struct drm_amdgpu_info_device *info)
{
    info->num_shader_engines = chip->shaders.engines;
    info->num_shader_arrays_per_engine = chip->shaders.arrays_per_engine;
    info->num_cu_per_sh = chip->shaders.cus_per_array;
    info->num_shader_visible_vgprs = chip->shaders.vgprs;
    info->wave_front_size = chip->generation >= SIM_GFX10 ? 32 : 64;
    info->num_hw_gfx_contexts = 8;
    info->max_gs_waves_per_vgt = 32;
    if (chip->generation >= SIM_GFX9) {
        info->gs_vgt_table_depth = 32;
        info->gs_prim_buffer_depth = 1792;
    }
    if (chip->generation < SIM_GFX11) {
        info->gc_double_offchip_lds_buf = 1;
        info->ce_ram_size = chip->generation >= SIM_GFX10 ? 65536 : 32768;
        memcpy(info->cu_ao_bitmap, chip->cu_bitmap, sizeof(info->cu_ao_bitmap));
    }
    memcpy(info->cu_bitmap, chip->cu_bitmap, sizeof(info->cu_bitmap));
    for (unsigned engine = 0; engine < chip->shaders.engines; engine++)
        for (unsigned array = 0; array < chip->shaders.arrays_per_engine; array++)
            info->cu_active_number += __builtin_popcount(chip_cu_mask(chip, engine, array));
}

static int answer_device(const struct drm_amdgpu_info *args, const struct chip *chip)
{
    bool has_high_half = chip->generation >= SIM_GFX9;
    struct drm_amdgpu_info_device info = {
        .device_id = chip->id.device,
        .chip_rev = chip->id.chip_revision,
        .external_rev = chip->id.external_revision,
        .pci_rev = chip->id.revision,
        .family = chip->id.family,
        .ids_flags = chip->id.flags,
        .gpu_counter_freq = chip->khz.counter,
        .max_engine_clock = chip->khz.shader_max,
        .max_memory_clock = chip->khz.memory_max,
        .enabled_rb_pipes_mask = chip->backends.enabled_mask,
        .num_rb_pipes = chip->backends.count,
        .pa_sc_tile_steering_override = chip->backends.tile_steering,
        .vram_type = chip->memory.type,
        .vram_bit_width = chip->memory.bus_bits,
        .num_tcc_blocks = chip->cache.l2_blocks,
        .virtual_address_offset = 2 << 20,
        .virtual_address_max = MIN(vm_top(), VA_HOLE_START),
        .high_va_offset = has_high_half ? VA_HOLE_END : 0,
        .high_va_max = has_high_half ? VA_HOLE_END | vm_top() : 0,
        .virtual_address_alignment = PAGE_BYTES,
        .pte_fragment_size = 2 << 20,
        .gart_page_size = PAGE_BYTES,
    };
    describe_shaders(chip, &info);
    memcpy(FIELD_AFTER(info, num_hw_gfx_contexts), &chip->pcie.generation, sizeof(uint32_t));
    memcpy(FIELD_AFTER(info, max_gs_waves_per_vgt), &chip->pcie.lanes, sizeof(uint32_t));

    struct device_info_tail tail = {0};
    if (chip->generation >= SIM_GFX11)
        tail = (struct device_info_tail){.vector_cache_kib = 32,
                                         .scalar_caches_per_wgp = 1,
                                         .scalar_data_kib = 16,
                                         .instruction_kib = 32,
                                         .l1_kib = 256,
                                         .l2_kib = chip->cache.l2_kib};
    tail.min_shader_khz = chip->khz.shader_min;
    tail.min_memory_khz = chip->khz.memory_min;
    tail.infinity_cache_bytes = (uint64_t)chip->cache.infinity_mib << 20;

    char whole[DEVICE_INFO_TAIL_OFFSET + sizeof(tail)];
    memcpy(whole, &info, DEVICE_INFO_TAIL_OFFSET);
    memcpy(whole + DEVICE_INFO_TAIL_OFFSET, &tail, sizeof(tail));
    return answer(args, whole, sizeof(whole));
}

static int answer_ip(const struct drm_amdgpu_info *args, const struct chip *chip)
{
    static const struct {
        uint32_t graphics_major, sdma_version;
    } versions[] = {
        [SIM_GFX8] = {8, 0x30100},     [SIM_GFX9] = {9, 0x40000},   [SIM_GFX10] = {10, 0x50000},
        [SIM_GFX10_3] = {10, 0x50200}, [SIM_GFX11] = {11, 0x60000}, [SIM_GFX11_5] = {11, 0x60100},
        [SIM_GFX12] = {12, 0x70000},
    };
    uint32_t ip = args->query_hw_ip.type;
    if (args->query_hw_ip.ip_instance || ip > AMDGPU_HW_IP_VCN_JPEG + 1)
        return -EINVAL;

    struct drm_amdgpu_info_hw_ip info = {0};
    if (ip < IP_COUNT) {
        uint32_t sdma_version = versions[chip->generation].sdma_version;
        uint32_t discovered = ip == IP_SDMA && chip->ip_version ? sdma_version : chip->ip_version;
        info.hw_ip_version_major = ip == IP_SDMA ? sdma_version >> 16 : versions[chip->generation].graphics_major;
        info.hw_ip_version_minor = ip == IP_SDMA ? sdma_version >> 8 & 0xff : 0;
        info.ib_start_alignment = ring_rules[ip].ib_start_alignment_bytes;
        info.ib_size_alignment = ring_rules[ip].ib_size_alignment_bytes;
        info.available_rings = ip == IP_GFX && chip->dies ? 0 : (1u << ring_rules[ip].count) - 1;
        memcpy(FIELD_AFTER(info, available_rings), &discovered, sizeof(discovered));
    }
    return answer(args, &info, sizeof(info));
}

static int answer_firmware(const struct drm_amdgpu_info *args, const struct chip *chip)
{
    const uint32_t versions[] = {[AMDGPU_INFO_FW_GFX_ME] = chip->firmware.me,
                                 [AMDGPU_INFO_FW_GFX_PFP] = chip->firmware.pfp,
                                 [AMDGPU_INFO_FW_GFX_MEC] = chip->firmware.mec};
    if (args->query_fw.ip_instance)
        return -EINVAL;
    uint32_t version = args->query_fw.fw_type < COUNT_OF(versions) ? versions[args->query_fw.fw_type] : 0;
    struct drm_amdgpu_info_firmware info = {.ver = version, .feature = version ? chip->firmware.feature : 0};
    return answer(args, &info, sizeof(info));
}

static int answer_registers(const struct drm_amdgpu_info *args, const struct chip *chip)
{
    uint32_t values[128];
    if (args->read_mmr_reg.count > COUNT_OF(values))
        return -EINVAL;
    for (uint32_t i = 0; i < args->read_mmr_reg.count; i++)
        if (!chip_read_register(chip, args->read_mmr_reg.dword_offset + i, &values[i]))
            return -EFAULT;
    return answer(args, values, args->read_mmr_reg.count * sizeof(values[0]));
}

static struct drm_amdgpu_heap_info describe_heap(enum heap heap)
{
    uint64_t size_bytes = heap_size_bytes(heap);
    return (struct drm_amdgpu_heap_info){size_bytes, size_bytes, heap_used_bytes(heap), size_bytes / 4 * 3};
}

static int answer_sensor(const struct drm_amdgpu_info *args)
{
    switch (args->sensor_info.type) {
    case AMDGPU_INFO_SENSOR_GFX_SCLK:
        return answer_32(args, clock_shader_khz(power_pstate()) / 1000);
    case AMDGPU_INFO_SENSOR_GFX_MCLK:
        return answer_32(args, clock_memory_khz(power_pstate()) / 1000);
    case AMDGPU_INFO_SENSOR_STABLE_PSTATE_GFX_SCLK:
        return answer_32(args, clock_shader_khz(AMDGPU_CTX_STABLE_PSTATE_STANDARD) / 1000);
    case AMDGPU_INFO_SENSOR_STABLE_PSTATE_GFX_MCLK:
        return answer_32(args, clock_memory_khz(AMDGPU_CTX_STABLE_PSTATE_STANDARD) / 1000);
    case SENSOR_PEAK_SHADER_CLOCK:
        return answer_32(args, clock_shader_khz(AMDGPU_CTX_STABLE_PSTATE_PEAK) / 1000);
    case SENSOR_PEAK_MEMORY_CLOCK:
        return answer_32(args, clock_memory_khz(AMDGPU_CTX_STABLE_PSTATE_PEAK) / 1000);
    default:
        return -EINVAL;
    }
}

int info_ioctl(struct file *file, void *argument)
{
    (void)file;
    const struct drm_amdgpu_info *args = argument;
    if (!args->return_size || !args->return_pointer)
        return -EINVAL;

    switch (args->query) {
    case AMDGPU_INFO_ACCEL_WORKING:
        return answer_32(args, 1);
    case AMDGPU_INFO_DEV_INFO:
        return answer_device(args, settings.chip);
    case AMDGPU_INFO_HW_IP_INFO:
        return answer_ip(args, settings.chip);
    case AMDGPU_INFO_HW_IP_COUNT:
        return answer_32(args, args->query_hw_ip.type < IP_COUNT);
    case AMDGPU_INFO_FW_VERSION:
        return answer_firmware(args, settings.chip);
    case AMDGPU_INFO_READ_MMR_REG:
        return answer_registers(args, settings.chip);
    case AMDGPU_INFO_TIMESTAMP:
        return answer_64(args, clock_gpu_ticks());
    case AMDGPU_INFO_SENSOR:
        return answer_sensor(args);
    case AMDGPU_INFO_MEMORY: {
        struct drm_amdgpu_memory_info info = {describe_heap(HEAP_VRAM), describe_heap(HEAP_VISIBLE_VRAM),
                                              describe_heap(HEAP_GTT)};
        return answer(args, &info, sizeof(info));
    }
    case AMDGPU_INFO_VRAM_GTT: {
        struct drm_amdgpu_info_vram_gtt info = {heap_size_bytes(HEAP_VRAM), heap_size_bytes(HEAP_VISIBLE_VRAM),
                                                heap_size_bytes(HEAP_GTT)};
        return answer(args, &info, sizeof(info));
    }
    case AMDGPU_INFO_VRAM_USAGE:
        return answer_64(args, heap_used_bytes(HEAP_VRAM));
    case AMDGPU_INFO_VIS_VRAM_USAGE:
        return answer_64(args, heap_used_bytes(HEAP_VISIBLE_VRAM));
    case AMDGPU_INFO_GTT_USAGE:
        return answer_64(args, heap_used_bytes(HEAP_GTT));
    /* Buffers never move, and a fault ends the process. */
    case AMDGPU_INFO_NUM_BYTES_MOVED:
    case AMDGPU_INFO_NUM_EVICTIONS:
    case AMDGPU_INFO_NUM_VRAM_CPU_PAGE_FAULTS:
    case AMDGPU_INFO_VRAM_LOST_COUNTER:
    case QUERY_GPUVM_FAULT:
        return answer(args, (uint64_t[2]){0}, 2 * sizeof(uint64_t));
    case QUERY_MAX_IBS: {
        uint32_t limits[AMDGPU_HW_IP_VCN_JPEG + 2];
        for (unsigned ip = 0; ip < COUNT_OF(limits); ip++)
            limits[ip] = ring_rules[MIN(ip, IP_SDMA)].max_ibs;
        return answer(args, limits, sizeof(limits));
    }
    default:
        return -EINVAL;
    }
}
