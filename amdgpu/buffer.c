#include "amdgpu/buffer.h"

#include "amdgpu/kernel.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define ALIGN_BYTES 4096
#define UNMAP_STEP_BYTES (4u << 20)
#define UNMAP_PAUSE_US 20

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

static struct buffer remove_spare(struct spare_buffers *spares, unsigned index)
{
    struct buffer removed = spares->items[index];
    memmove(&spares->items[index], &spares->items[index + 1], (--spares->count - index) * sizeof(removed));
    return removed;
}

static bool take_spare(struct buffer *wanted, struct spare_buffers *spares)
{
    pthread_mutex_lock(&spares->lock);
    for (unsigned i = 0; i < spares->count && !wanted->memory; i++)
        if (spares->items[i].size_bytes == wanted->size_bytes && spares->items[i].use == wanted->use)
            *wanted = remove_spare(spares, i);
    pthread_mutex_unlock(&spares->lock);
    if (wanted->memory)
        memset(wanted->memory, 0, ALIGN_BYTES);
    return wanted->memory != NULL;
}

/* Leaves in `buffer` whatever there is no place for. */
static void give_spare(struct buffer *buffer, struct spare_buffers *spares)
{
    pthread_mutex_lock(&spares->lock);
    if (spares->kept) {
        struct buffer given = *buffer;
        *buffer = spares->count == MAX_SPARE_BUFFERS ? remove_spare(spares, 0) : (struct buffer){0};
        spares->items[spares->count++] = given;
    }
    pthread_mutex_unlock(&spares->lock);
}

int buffer_init(struct buffer *buffer, const struct shared_device *device, uint64_t size_bytes, enum buffer_use use)
{
    *buffer = (struct buffer){.size_bytes = size_bytes, .use = use};
    if (device->spares && take_spare(buffer, device->spares))
        return 0;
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

/* A thread of the program that maps anything waits while a step lasts, and gets the lock only if we pause. */
static void unmap_in_steps(char *memory, size_t size_bytes)
{
    for (; size_bytes > UNMAP_STEP_BYTES; memory += UNMAP_STEP_BYTES, size_bytes -= UNMAP_STEP_BYTES) {
        munmap(memory, UNMAP_STEP_BYTES);
        usleep(UNMAP_PAUSE_US);
    }
    munmap(memory, size_bytes);
}

static void release(struct buffer *buffer, const struct shared_device *device)
{
    if (buffer->memory)
        unmap_in_steps(buffer->memory, buffer->size_bytes);
    if (buffer->mapped_for_gpu)
        change_mapping(buffer, device->fd, AMDGPU_VA_OP_UNMAP, 0);
    if (buffer->handle)
        kernel_call(device->fd, DRM_IOCTL_GEM_CLOSE, &(struct drm_gem_close){.handle = buffer->handle});
    if (buffer->range)
        device->amdgpu_va_range_free(buffer->range);
    *buffer = (struct buffer){0};
}

void buffer_finish(struct buffer *buffer, const struct shared_device *device)
{
    if (buffer->memory && device->spares)
        give_spare(buffer, device->spares);
    release(buffer, device);
}

void buffer_keep_spares(const struct shared_device *device, bool keep)
{
    struct spare_buffers *spares = device->spares;
    pthread_mutex_lock(&spares->lock);
    spares->kept = keep;
    while (!keep && spares->count)
        release(&spares->items[--spares->count], device);
    pthread_mutex_unlock(&spares->lock);
}
