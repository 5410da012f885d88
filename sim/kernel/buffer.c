#include "sim/kernel/buffer.h"

#include "sim/kernel/context.h"
#include "sim/kernel/descriptor.h"
#include "sim/kernel/device.h"
#include "sim/kernel/fence.h"
#include "sim/kernel/scheduler.h"
#include "sim/os/libc.h"
#include "sim/settings.h"
#include "sim/util.h"

#include <amdgpu_drm.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* Newer than Debian 12's headers. */
#define CREATE_DISCARDABLE (1u << 12)
#define CREATE_COMPRESSED (1u << 16)

#define CREATE_FLAGS                                                                                            \
    (AMDGPU_GEM_CREATE_CPU_ACCESS_REQUIRED | AMDGPU_GEM_CREATE_NO_CPU_ACCESS | AMDGPU_GEM_CREATE_CPU_GTT_USWC | \
     AMDGPU_GEM_CREATE_VRAM_CLEARED | AMDGPU_GEM_CREATE_VM_ALWAYS_VALID | AMDGPU_GEM_CREATE_EXPLICIT_SYNC |     \
     CREATE_DISCARDABLE | CREATE_COMPRESSED)
#define MEMORY_DOMAINS (AMDGPU_GEM_DOMAIN_CPU | AMDGPU_GEM_DOMAIN_GTT | AMDGPU_GEM_DOMAIN_VRAM)
#define ON_CHIP_DOMAINS (AMDGPU_GEM_DOMAIN_GDS | AMDGPU_GEM_DOMAIN_GWS | AMDGPU_GEM_DOMAIN_OA)

/* A buffer's mmap offset is its handle, shifted by this. */
#define MMAP_HANDLE_SHIFT 32

static uint64_t used_bytes[HEAP_COUNT];

uint64_t heap_size_bytes(enum heap heap)
{
    const uint64_t mib[] = {settings.chip->memory.vram_mib, settings.chip->memory.visible_mib,
                            settings.chip->memory.gtt_mib};
    return mib[heap] << 20;
}

uint64_t heap_used_bytes(enum heap heap)
{
    return used_bytes[heap];
}

static void account(const struct buffer *buffer, int64_t change_bytes)
{
    bool in_vram = buffer->domains & AMDGPU_GEM_DOMAIN_VRAM;
    used_bytes[in_vram ? HEAP_VRAM : HEAP_GTT] += change_bytes;
    if (in_vram && (buffer->flags & AMDGPU_GEM_CREATE_CPU_ACCESS_REQUIRED))
        used_bytes[HEAP_VISIBLE_VRAM] += change_bytes;
}

struct buffer *buffer_ref(struct buffer *buffer)
{
    if (buffer)
        buffer->references++;
    return buffer;
}

void buffer_unref(struct buffer *buffer)
{
    if (!buffer || --buffer->references)
        return;
    if (buffer->memory && !buffer->is_user_memory) {
        device_unmap_later(buffer->memory, buffer->size_bytes);
        account(buffer, -(int64_t)buffer->size_bytes);
    }
    free(buffer->metadata);
    free(buffer);
}

static uint32_t add_buffer(struct file *file, const struct buffer *description)
{
    struct buffer *buffer = allocate(1, sizeof(*buffer));
    *buffer = *description;
    return handles_add(&file->buffers, buffer_ref(buffer));
}

static int allocate_pages(struct buffer *buffer)
{
    /* What does not fit in VRAM goes to system memory. */
    uint64_t limit_bytes =
        MAX(heap_size_bytes(HEAP_GTT), buffer->domains & AMDGPU_GEM_DOMAIN_VRAM ? heap_size_bytes(HEAP_VRAM) : 0);
    if (buffer->size_bytes >= limit_bytes)
        return -ENOMEM;
    buffer->size_bytes = roundup(buffer->size_bytes, PAGE_BYTES);
    buffer->alignment_bytes = roundup(buffer->alignment_bytes, PAGE_BYTES);
    buffer->memory = libc()->mmap(NULL, buffer->size_bytes, PROT_READ | PROT_WRITE,
                                  MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (buffer->memory == MAP_FAILED)
        return -errno;
    account(buffer, (int64_t)buffer->size_bytes);
    return 0;
}

int buffer_create_ioctl(struct file *file, void *argument)
{
    union drm_amdgpu_gem_create *args = argument;
    struct buffer buffer = {.size_bytes = args->in.bo_size,
                            .alignment_bytes = args->in.alignment,
                            .domains = args->in.domains,
                            .flags = args->in.domain_flags | AMDGPU_GEM_CREATE_VRAM_CLEARED};
    if ((buffer.flags & ~(uint64_t)CREATE_FLAGS) || (buffer.domains & ~(uint64_t)(MEMORY_DOMAINS | ON_CHIP_DOMAINS)))
        return -EINVAL;

    if (buffer.domains & ON_CHIP_DOMAINS) {
        if (!powerof2(buffer.domains) || (buffer.flags & AMDGPU_GEM_CREATE_VM_ALWAYS_VALID))
            return -EINVAL;
        buffer.flags |= AMDGPU_GEM_CREATE_NO_CPU_ACCESS;
    }
    /* The kernel counts on-chip resources in pages too, and lets RADV map them. */
    int result = allocate_pages(&buffer);
    if (result)
        return result;
    memset(args, 0, sizeof(*args));
    args->out.handle = add_buffer(file, &buffer);
    return 0;
}

int buffer_wrap_ioctl(struct file *file, void *argument)
{
    struct drm_amdgpu_gem_userptr *args = argument;
    if ((args->addr | args->size) % PAGE_BYTES ||
        (args->flags & ~(AMDGPU_GEM_USERPTR_READONLY | AMDGPU_GEM_USERPTR_ANONONLY | AMDGPU_GEM_USERPTR_VALIDATE |
                         AMDGPU_GEM_USERPTR_REGISTER)))
        return -EINVAL;
    if (!(args->flags & (AMDGPU_GEM_USERPTR_READONLY | AMDGPU_GEM_USERPTR_REGISTER)))
        return -EACCES;
    args->handle = add_buffer(file, &(struct buffer){.size_bytes = args->size,
                                                     .domains = AMDGPU_GEM_DOMAIN_GTT,
                                                     .memory = USER_POINTER(args->addr),
                                                     .is_user_memory = true});
    return 0;
}

static bool close_handle(struct file *file, uint32_t handle)
{
    struct buffer *buffer = handles_remove(&file->buffers, handle);
    if (!buffer)
        return false;
    vm_unmap_buffer(&file->vm, buffer);
    buffer_unref(buffer);
    return true;
}

int buffer_close_ioctl(struct file *file, void *argument)
{
    return close_handle(file, ((struct drm_gem_close *)argument)->handle) ? 0 : -EINVAL;
}

void buffer_close_all(struct file *file)
{
    for (uint32_t handle = 1; handle <= file->buffers.capacity; handle++)
        close_handle(file, handle);
    handles_finish(&file->buffers);
}

static bool cpu_can_map(const struct buffer *buffer)
{
    return !buffer->is_user_memory && !(buffer->flags & AMDGPU_GEM_CREATE_NO_CPU_ACCESS);
}

int buffer_mmap_ioctl(struct file *file, void *argument)
{
    union drm_amdgpu_gem_mmap *args = argument;
    uint64_t handle = args->in.handle;
    struct buffer *buffer = handles_find(&file->buffers, handle);
    memset(args, 0, sizeof(*args));
    if (!buffer)
        return -ENOENT;
    if (!cpu_can_map(buffer))
        return -EPERM;
    args->out.addr_ptr = handle << MMAP_HANDLE_SHIFT;
    return 0;
}

int buffer_map(struct file *file, uint64_t offset, size_t size_bytes, int protection, int flags, void **address)
{
    /* The kernel takes only the exact offset of a buffer, never one inside it. */
    struct buffer *buffer = (uint32_t)offset ? NULL : handles_find(&file->buffers, offset >> MMAP_HANDLE_SHIFT);
    if (!buffer || size_bytes > buffer->size_bytes || !(flags & MAP_SHARED))
        return -EINVAL;
    if (!cpu_can_map(buffer))
        return -EPERM;

    *address = libc()->mmap(*address, size_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | (flags & MAP_FIXED), -1, 0);
    if (*address == MAP_FAILED)
        return -errno;
    /* An old size of 0 makes a second view of the same pages, which outlives the handle as a real mapping does. */
    if (mremap(buffer->memory, 0, size_bytes, MREMAP_MAYMOVE | MREMAP_FIXED, *address) == MAP_FAILED ||
        mprotect(*address, size_bytes, protection)) {
        munmap(*address, size_bytes);
        return -ENOMEM;
    }
    return 0;
}

int buffer_metadata_ioctl(struct file *file, void *argument)
{
    struct drm_amdgpu_gem_metadata *args = argument;
    struct buffer *buffer = handles_find(&file->buffers, args->handle);
    if (!buffer)
        return -ENOENT;
    if (!buffer->metadata)
        buffer->metadata = allocate(1, sizeof(args->data));
    if (args->op == AMDGPU_GEM_METADATA_OP_GET_METADATA)
        memcpy(&args->data, buffer->metadata, sizeof(args->data));
    else if (args->op == AMDGPU_GEM_METADATA_OP_SET_METADATA && args->data.data_size_bytes <= sizeof(args->data.data))
        memcpy(buffer->metadata, &args->data, sizeof(args->data));
    else
        return -EINVAL;
    return 0;
}

int buffer_wait_idle_ioctl(struct file *file, void *argument)
{
    union drm_amdgpu_gem_wait_idle *args = argument;
    struct buffer *buffer = handles_find(&file->buffers, args->in.handle);
    if (!buffer)
        return -ENOENT;
    struct fence *jobs = scheduler_jobs_using(buffer);
    bool idle = fence_wait(jobs, context_deadline_ns(args->in.timeout));
    fence_unref(jobs);
    args->out = (struct drm_amdgpu_gem_wait_idle_out){.status = !idle};
    return 0;
}

int buffer_op_ioctl(struct file *file, void *argument)
{
    struct drm_amdgpu_gem_op *args = argument;
    struct buffer *buffer = handles_find(&file->buffers, args->handle);
    if (!buffer)
        return -ENOENT;
    if (args->op != AMDGPU_GEM_OP_GET_GEM_CREATE_INFO)
        return -EINVAL;
    if (!args->value)
        return -EFAULT;
    *(struct drm_amdgpu_gem_create_in *)USER_POINTER(args->value) =
        (struct drm_amdgpu_gem_create_in){buffer->size_bytes, buffer->alignment_bytes, buffer->domains, buffer->flags};
    return 0;
}

int buffer_export_ioctl(struct file *file, void *argument)
{
    struct drm_prime_handle *args = argument;
    struct buffer *buffer = handles_find(&file->buffers, args->handle);
    if (args->flags & ~(DRM_CLOEXEC | DRM_RDWR))
        return -EINVAL;
    if (!buffer)
        return -ENOENT;
    if (buffer->is_user_memory || (buffer->flags & AMDGPU_GEM_CREATE_VM_ALWAYS_VALID))
        return -EPERM;
    args->fd =
        descriptor_create((struct descriptor){.kind = DESCRIPTOR_BUFFER, .buffer = buffer}, args->flags & DRM_CLOEXEC);
    return MIN(args->fd, 0);
}

int buffer_import_ioctl(struct file *file, void *argument)
{
    struct drm_prime_handle *args = argument;
    struct descriptor *source = descriptor_find_kind(args->fd, DESCRIPTOR_BUFFER);
    if (!source)
        return -EINVAL;
    for (args->handle = 1; args->handle <= file->buffers.capacity; args->handle++)
        if (handles_find(&file->buffers, args->handle) == source->buffer)
            return 0;
    args->handle = handles_add(&file->buffers, buffer_ref(source->buffer));
    return 0;
}
