#include "sim/kernel/vm.h"

#include "sim/engine/trace.h"
#include "sim/kernel/device.h"
#include "sim/kernel/scheduler.h"
#include "sim/report.h"

#include <amdgpu_drm.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define PAGE_NO_ALLOCATE (1u << 9) /* Newer than Debian 12's headers. */
#define RESERVED_BOTTOM_BYTES (64 << 10)
#define RESERVED_TOP_BYTES (2 << 20)

uint64_t vm_top(void)
{
    return (UINT64_C(1) << (settings.chip->generation >= SIM_GFX9 ? 48 : 38)) - RESERVED_TOP_BYTES;
}

static size_t first_ending_after(const struct vm *vm, uint64_t address)
{
    size_t low = 0, high = vm->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (vm->mappings[middle]->end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The first mapping that overlaps the range, or NULL. */
static struct mapping *find_overlap(const struct vm *vm, uint64_t start, uint64_t end)
{
    size_t index = first_ending_after(vm, start);
    return index < vm->count && vm->mappings[index]->start < end ? vm->mappings[index] : NULL;
}

const struct mapping *vm_find(const struct vm *vm, uint64_t address, uint64_t job_serial)
{
    const struct mapping *found = find_overlap(vm, address, address + 1);
    for (const struct mapping *old = vm->unmapped; old && old->last_job_serial >= job_serial; old = old->next_unmapped)
        if (old->start <= address && address < old->end)
            found = old;
    return found;
}

static void insert(struct vm *vm, struct mapping range)
{
    if (vm->count == vm->capacity) {
        vm->capacity = 2 * vm->capacity + 16;
        vm->mappings = reallocate(vm->mappings, vm->capacity, sizeof(void *));
    }
    size_t index = first_ending_after(vm, range.start);
    memmove(vm->mappings + index + 1, vm->mappings + index, (vm->count++ - index) * sizeof(void *));
    vm->mappings[index] = allocate(1, sizeof(range));
    *vm->mappings[index] = range;
    buffer_ref(range.buffer);
}

static void unmap(struct vm *vm, struct mapping *mapping)
{
    size_t index = first_ending_after(vm, mapping->start);
    memmove(vm->mappings + index, vm->mappings + index + 1, (--vm->count - index) * sizeof(void *));
    mapping->last_job_serial = vm->last_job_serial;
    mapping->next_unmapped = vm->unmapped;
    vm->unmapped = mapping;
}

static void clear_range(struct vm *vm, uint64_t start, uint64_t end)
{
    for (struct mapping *old; (old = find_overlap(vm, start, end));) {
        unmap(vm, old);
        struct mapping before = *old, after = *old;
        before.end = start;
        after.start = end;
        after.offset_bytes += end - old->start;
        if (old->start < start)
            insert(vm, before);
        if (old->end > end)
            insert(vm, after);
    }
}

void vm_unmap_buffer(struct vm *vm, const struct buffer *buffer)
{
    for (size_t i = vm->count; i--;)
        if (vm->mappings[i]->buffer == buffer)
            unmap(vm, vm->mappings[i]);
    vm_collect(vm);
}

void vm_collect(struct vm *vm)
{
    if (!vm->unmapped)
        return;
    uint64_t oldest_serial = scheduler_oldest_serial(vm);
    struct mapping **link = &vm->unmapped;
    while (*link && (*link)->last_job_serial >= oldest_serial)
        link = &(*link)->next_unmapped;
    while (*link) {
        struct mapping *mapping = *link;
        if (trace_writes_through(mapping))
            violation("the trace buffer was unmapped or freed while tracing");
        *link = mapping->next_unmapped;
        buffer_unref(mapping->buffer);
        free(mapping);
    }
}

void vm_finish(struct vm *vm)
{
    clear_range(vm, 0, UINT64_MAX);
    vm_collect(vm);
    free(vm->mappings);
}

static bool is_valid_request(const struct drm_amdgpu_gem_va *args)
{
    const uint32_t page_flags = AMDGPU_VM_DELAY_UPDATE | AMDGPU_VM_PAGE_READABLE | AMDGPU_VM_PAGE_WRITEABLE |
                                AMDGPU_VM_PAGE_EXECUTABLE | AMDGPU_VM_MTYPE_MASK | PAGE_NO_ALLOCATE;
    const uint32_t sparse_flags = AMDGPU_VM_DELAY_UPDATE | AMDGPU_VM_PAGE_PRT;
    return args->va_address >= RESERVED_BOTTOM_BYTES &&
           (args->va_address < VA_HOLE_START || args->va_address >= VA_HOLE_END) && args->map_size <= vm_top() &&
           (args->va_address & VA_MASK) + args->map_size <= vm_top() &&
           (!(args->flags & ~page_flags) || !(args->flags & ~sparse_flags)) && args->operation >= AMDGPU_VA_OP_MAP &&
           args->operation <= AMDGPU_VA_OP_REPLACE;
}

static int apply(struct vm *vm, uint32_t operation, struct mapping range)
{
    if (operation == AMDGPU_VA_OP_UNMAP) {
        struct mapping *mapping = find_overlap(vm, range.start, range.start + 1);
        if (!mapping || mapping->start != range.start || mapping->buffer != range.buffer)
            return -ENOENT;
        unmap(vm, mapping);
        return 0;
    }

    uint64_t size_bytes = range.end - range.start;
    if (!size_bytes || (range.start | range.end | range.offset_bytes) % PAGE_BYTES)
        return -EINVAL;
    if (range.buffer && (!range.buffer->memory || range.offset_bytes > range.buffer->size_bytes ||
                         size_bytes > range.buffer->size_bytes - range.offset_bytes))
        return -EINVAL;
    if (operation == AMDGPU_VA_OP_MAP && find_overlap(vm, range.start, range.end))
        return -EINVAL;
    clear_range(vm, range.start, range.end);
    if (operation != AMDGPU_VA_OP_CLEAR)
        insert(vm, range);
    return 0;
}

int vm_map_ioctl(struct file *file, void *argument)
{
    const struct drm_amdgpu_gem_va *args = argument;
    if (!is_valid_request(args))
        return -EINVAL;
    struct mapping range = {.start = args->va_address & VA_MASK,
                            .end = (args->va_address & VA_MASK) + args->map_size,
                            .offset_bytes = args->offset_in_bo,
                            .writable = args->flags & (AMDGPU_VM_PAGE_WRITEABLE | AMDGPU_VM_PAGE_PRT)};
    if (args->operation != AMDGPU_VA_OP_CLEAR && !(args->flags & AMDGPU_VM_PAGE_PRT)) {
        range.buffer = handles_find(&file->buffers, args->handle);
        if (!range.buffer)
            return -ENOENT;
    }
    int result = apply(&file->vm, args->operation, range);
    vm_collect(&file->vm);
    return result;
}
