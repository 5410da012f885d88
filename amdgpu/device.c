#include "amdgpu/device.h"

#include "amdgpu/kernel.h"

#include <dlfcn.h>
#include <string.h>

/* What kernels since 6.3 add, which older headers lack. An older kernel leaves it zero. */
union device_answer {
    struct drm_amdgpu_info_device known;
    struct {
        uint8_t known[offsetof(struct drm_amdgpu_info_device, tcc_disabled_mask) + sizeof(uint64_t)];
        uint64_t min_engine_clock, min_memory_clock;
        uint32_t tcp_cache_size, num_sqc_per_wgp, sqc_data_cache_size, sqc_inst_cache_size;
        uint32_t gl1c_cache_size, gl2c_cache_size;
        uint64_t mall_size;
        uint32_t enabled_rb_pipes_mask_hi;
    } newer;
};

static int query(int fd, struct drm_amdgpu_info request, void *answer, size_t size_bytes)
{
    memset(answer, 0, size_bytes);
    request.return_pointer = (uintptr_t)answer;
    request.return_size = size_bytes;
    return kernel_call(fd, DRM_IOCTL_AMDGPU_INFO, &request);
}

static int read_report(int fd, struct gpu_report *report)
{
    union device_answer answer;
    struct drm_amdgpu_memory_info memory;
    struct drm_amdgpu_info_hw_ip graphics;
    struct drm_amdgpu_info graphics_request = {.query = AMDGPU_INFO_HW_IP_INFO, .query_hw_ip.type = AMDGPU_HW_IP_GFX};
    int error = query(fd, (struct drm_amdgpu_info){.query = AMDGPU_INFO_DEV_INFO}, &answer, sizeof(answer));
    if (!error)
        error = query(fd, (struct drm_amdgpu_info){.query = AMDGPU_INFO_MEMORY}, &memory, sizeof(memory));
    if (!error)
        error = query(fd, graphics_request, &graphics, sizeof(graphics));
    if (error)
        return error;

    /* The field after the rings is the IP discovery version, which older headers call padding. */
    uint32_t version;
    memcpy(&version, (char *)&graphics + offsetof(struct drm_amdgpu_info_hw_ip, available_rings) + 4, sizeof(version));
    const struct drm_amdgpu_info_device *known = &answer.known;
    *report = (struct gpu_report){
        .family = known->family,
        .external_rev = known->external_rev,
        .device_id = known->device_id,
        .pci_rev = known->pci_rev,
        .gfx_ip_major = version ? version >> 16 & 0xff : graphics.hw_ip_version_major,
        .gfx_ip_minor = version ? version >> 8 & 0xff : graphics.hw_ip_version_minor,
        .num_shader_engines = known->num_shader_engines,
        .num_shader_arrays_per_engine = known->num_shader_arrays_per_engine,
        .num_rb_pipes = known->num_rb_pipes,
        .enabled_rb_pipes_mask = known->enabled_rb_pipes_mask | (uint64_t)answer.newer.enabled_rb_pipes_mask_hi << 32,
        .num_tcc_blocks = known->num_tcc_blocks,
        .tcc_disabled_mask = known->tcc_disabled_mask,
        .num_shader_visible_vgprs = known->num_shader_visible_vgprs,
        .gpu_counter_khz = known->gpu_counter_freq,
        .max_engine_khz = known->max_engine_clock,
        .max_memory_khz = known->max_memory_clock,
        .vram_type = known->vram_type,
        .vram_bit_width = known->vram_bit_width,
        .vram_bytes = memory.vram.total_heap_size,
        .integrated = known->ids_flags & AMDGPU_IDS_FLAGS_FUSION,
        .tcp_cache_kib = answer.newer.tcp_cache_size,
        .gl1c_cache_kib = answer.newer.gl1c_cache_size,
        .gl2c_cache_kib = answer.newer.gl2c_cache_size,
        .sqc_inst_cache_kib = answer.newer.sqc_inst_cache_size,
        .sqc_data_cache_kib = answer.newer.sqc_data_cache_size,
        .mall_bytes = answer.newer.mall_size,
        .high_va_offset = known->high_va_offset,
    };
    memcpy(report->cu_bitmap, known->cu_bitmap, sizeof(report->cu_bitmap));
    return 0;
}

bool shared_device_identify(struct shared_device *device, struct problem *problem)
{
    struct drm_version version = {.desc_len = sizeof(device->description) - 1, .desc = device->description};
    kernel_call(device->fd, DRM_IOCTL_VERSION, &version);
    device->drm_minor = version.version_minor;

    struct gpu_report report;
    int error = read_report(device->fd, &report);
    if (error)
        return problem_set(problem, "the kernel does not describe the GPU: %s", strerror(error));
    if (gpu_info_init(&device->info, &report))
        return true;
    device->info.chip = NULL;
    problem_set(problem, "unknown chip (family %u, revision 0x%x, GFX%u.%u)", report.family, report.external_rev,
                report.gfx_ip_major, report.gfx_ip_minor);
    return problem_advise(problem, "a trace needs one of the GFX9 to GFX12 chips that `sqtt pm4 --help` lists");
}

static bool share_libdrm(struct shared_device *device)
{
    device->library = dlopen("libdrm_amdgpu.so.1", RTLD_NOW | RTLD_NOLOAD);
    if (!device->library)
        return false;
#define LIBDRM_RESOLVE(name)                      \
    device->name = dlsym(device->library, #name); \
    if (!device->name)                            \
        return false;
    LIBDRM_CALLS(LIBDRM_RESOLVE)

    uint32_t major, minor;
    if (device->amdgpu_device_initialize(device->fd, &major, &minor, &device->handle) != 0)
        device->handle = NULL;
    /* A copy of libdrm that the driver does not use would have made a new device, with a descriptor of its own. */
    return device->handle && device->amdgpu_device_get_fd(device->handle) == device->fd;
}

bool shared_device_init(struct shared_device *device, int fd, struct problem *problem)
{
    *device = (struct shared_device){.fd = fd};
    if (!shared_device_identify(device, problem))
        return false;
    if (share_libdrm(device))
        return true;
    problem_set(problem, "the driver does not share its libdrm_amdgpu device");
    return problem_advise(problem, "use a build of RADV that links libdrm_amdgpu.so.1");
}

void shared_device_finish(struct shared_device *device)
{
    if (device->handle)
        device->amdgpu_device_deinitialize(device->handle);
    if (device->library)
        dlclose(device->library);
    device->handle = NULL;
    device->library = NULL;
}

uint32_t shared_device_clock_mhz(const struct shared_device *device, uint32_t sensor)
{
    uint32_t mhz;
    struct drm_amdgpu_info request = {.query = AMDGPU_INFO_SENSOR, .sensor_info.type = sensor};
    return query(device->fd, request, &mhz, sizeof(mhz)) == 0 ? mhz : 0;
}
