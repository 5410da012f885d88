#include "amdgpu/buffer.h"

#include "amdgpu/kernel.h"

#include <errno.h>
#include <sys/mman.h>

#define ALIGN_BYTES 4096

static int change_mapping(const struct buffer *buffer, int fd, uint32_t operation, uint32_t flags)
{
    struct drm_amdgpu_gem_va request = {
        .handle = buffer->handle,
        .operation = operation,
        .flags = flags,
        .va_address = buffer->address,
        .map_size = buffer->size_bytes,
    };
    return kernel_call(fd, DRM_IOCTL_AMDGPU_GEM_VA, &request);
}

int buffer_init(struct buffer *buffer, const struct shared_device *device, uint64_t size_bytes, enum buffer_use use)
{
    *buffer = (struct buffer){.size_bytes = size_bytes};
    union drm_amdgpu_gem_create request = {
        .in = {size_bytes, ALIGN_BYTES, AMDGPU_GEM_DOMAIN_GTT, AMDGPU_GEM_CREATE_VM_ALWAYS_VALID},
    };
    int error = kernel_call(device->fd, DRM_IOCTL_AMDGPU_GEM_CREATE, &request);
    if (error)
        return error;
    buffer->handle = request.out.handle;

    amdgpu_va_handle range;
    error = -device->amdgpu_va_range_alloc(device->handle, amdgpu_gpu_va_range_general, size_bytes, ALIGN_BYTES, 0,
                                           &buffer->address, &range, AMDGPU_VA_RANGE_HIGH);
    if (error)
        return error;
    buffer->range = range;

    /* Packets bypass the L2 cache, as RADV's do: we add IBs next to ones that the GPU has already fetched. */
    uint32_t access = use == BUFFER_FOR_PACKETS ? AMDGPU_VM_MTYPE_UC : AMDGPU_VM_PAGE_WRITEABLE;
    error = change_mapping(buffer, device->fd, AMDGPU_VA_OP_MAP,
                           AMDGPU_VM_PAGE_READABLE | AMDGPU_VM_PAGE_EXECUTABLE | access);
    if (error)
        return error;
    buffer->mapped_for_gpu = true;

    buffer->memory = kernel_map_buffer(device->fd, buffer->handle, 0, size_bytes, PROT_READ | PROT_WRITE);
    return buffer->memory ? 0 : errno;
}

void buffer_finish(struct buffer *buffer, const struct shared_device *device)
{
    if (buffer->memory)
        munmap(buffer->memory, buffer->size_bytes);
    if (buffer->mapped_for_gpu)
        change_mapping(buffer, device->fd, AMDGPU_VA_OP_UNMAP, 0);
    if (buffer->handle)
        kernel_call(device->fd, DRM_IOCTL_GEM_CLOSE, &(struct drm_gem_close){.handle = buffer->handle});
    if (buffer->range)
        device->amdgpu_va_range_free(buffer->range);
    *buffer = (struct buffer){0};
}
