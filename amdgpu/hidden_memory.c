#include "amdgpu/hidden_memory.h"

#include "amdgpu/kernel.h"
#include "common/clock.h"
#include "gpu/shader.h"

#include <stdlib.h>
#include <string.h>

/* SDMA's linear copy, as RADV sends it to upload the same shaders. A zero is a NOP. */
#define SDMA_COPY 1
#define SDMA_COPY_DWORDS 7
#define SDMA_COPY_MAX_BYTES (2u << 20)
#define SDMA_PAD_DWORDS 16

#define MAX_MAPPING_BYTES (256u << 20)
#define PACKET_BYTES 4096
#define COPY_TIMEOUT_NS NS_PER_SECOND

struct hidden_copy {
    uint64_t address;
    uint64_t upload_count; /* When it was made. */
    struct buffer buffer;
};

static bool uploads(const struct driver_ring *ring)
{
    return ring->last_job.ip_type == AMDGPU_HW_IP_DMA && ring->last_job.handle;
}

/* Only a DMA job changes such memory. */
static uint64_t upload_count(const struct tapped_device *tapped)
{
    uint64_t count = 0;
    ARRAY_FOR_EACH (ring, &tapped->rings)
        count += uploads(ring) ? ring->last_job.handle : 0;
    return count;
}

/* Gives their size. */
static uint32_t write_packets(const struct hidden_memory *memory, uint64_t source, const struct buffer *target)
{
    uint32_t *at = memset(memory->packets.memory, 0, PACKET_BYTES), dwords = 0;
    source |= source >> 47 ? ~GPU_ADDRESS_MASK : 0;
    for (uint64_t done = 0; done < target->size_bytes; done += SDMA_COPY_MAX_BYTES, dwords += SDMA_COPY_DWORDS) {
        uint64_t left = target->size_bytes - done, from = source + done, to = target->address + done;
        uint32_t size_bytes = left < SDMA_COPY_MAX_BYTES ? left : SDMA_COPY_MAX_BYTES;
        uint32_t packet[SDMA_COPY_DWORDS] = {SDMA_COPY, size_bytes - 1, 0, from, from >> 32, to, to >> 32};
        memcpy(at + dwords, packet, sizeof(packet));
    }
    return (dwords + SDMA_PAD_DWORDS - 1) / SDMA_PAD_DWORDS * SDMA_PAD_DWORDS * sizeof(uint32_t);
}

static bool prepare(struct hidden_memory *memory)
{
    if (memory->context_id)
        return true;
    return buffer_init(&memory->packets, memory->device, PACKET_BYTES, BUFFER_FOR_PACKETS) == 0 &&
           kernel_context_create(memory->device->fd, AMDGPU_CTX_PRIORITY_NORMAL, &memory->context_id) == 0;
}

static bool run_copy(const struct hidden_memory *memory, const struct mapping *source, const struct buffer *target)
{
    ARRAY(struct drm_amdgpu_cs_chunk_dep) earlier = {0};
    if (!ARRAY_RESERVE(&earlier, memory->tapped->rings.count))
        return false;
    ARRAY_FOR_EACH (ring, &memory->tapped->rings)
        if (uploads(ring))
            earlier.items[earlier.count++] = ring->last_job;

    struct drm_amdgpu_bo_list_entry entry = {.bo_handle = source->handle};
    struct drm_amdgpu_bo_list_in list = {~0u, ~0u, 1, sizeof(entry), (uintptr_t)&entry};
    struct drm_amdgpu_cs_chunk_ib ib = {
        .va_start = memory->packets.address,
        .ib_bytes = write_packets(memory, source->address, target),
        .ip_type = AMDGPU_HW_IP_DMA,
    };
    struct drm_amdgpu_cs_chunk chunks[] = {
        kernel_chunk(AMDGPU_CHUNK_ID_IB, &ib, sizeof(ib)),
        kernel_chunk(AMDGPU_CHUNK_ID_BO_HANDLES, &list, sizeof(list)),
        kernel_chunk(AMDGPU_CHUNK_ID_DEPENDENCIES, earlier.items, earlier.count * sizeof(earlier.items[0])),
    };
    struct drm_amdgpu_cs_chunk_dep job = {.ip_type = AMDGPU_HW_IP_DMA, .ctx_id = memory->context_id};
    uint64_t sequence = 0;
    int error = kernel_submit(memory->device->fd, &(struct drm_amdgpu_cs_in){.ctx_id = memory->context_id}, chunks,
                              earlier.count ? 3 : 2, &sequence);
    free(earlier.items);
    job.handle = sequence;
    return !error && kernel_wait(memory->device->fd, &job, clock_now_ns() + COPY_TIMEOUT_NS) == 0;
}

/* NULL if it cannot be made. */
static const struct hidden_copy *current_copy(struct hidden_memory *memory, const struct mapping *source)
{
    struct hidden_copy *copy = NULL;
    uint64_t count = upload_count(memory->tapped);
    ARRAY_FOR_EACH (known, &memory->copies)
        if (known->address == source->address && known->buffer.size_bytes == source->size_bytes)
            copy = known;
    if (copy && copy->upload_count == count)
        return copy;
    if (!copy) {
        if (!prepare(memory) || !ARRAY_PUSH(&memory->copies, (struct hidden_copy){.address = source->address}))
            return NULL;
        copy = &memory->copies.items[memory->copies.count - 1];
        if (buffer_init(&copy->buffer, memory->device, source->size_bytes, BUFFER_FOR_RESULTS) != 0)
            return NULL;
    }
    copy->upload_count = count;
    return run_copy(memory, source, &copy->buffer) ? copy : NULL;
}

const void *hidden_memory_view(struct hidden_memory *memory, uint64_t address, size_t *size_bytes)
{
    const struct mapping *source = mappings_find_hidden(&memory->tapped->file->mappings, memory->device->fd, address);
    /* With no upload, nothing shows that the DMA engine is in use or that it can reach this memory. */
    if (!source || source->size_bytes > MAX_MAPPING_BYTES || memory->has_failed || !upload_count(memory->tapped))
        return NULL;
    const struct hidden_copy *copy = current_copy(memory, source);
    memory->has_failed = !copy;
    *size_bytes = source->address + source->size_bytes - address;
    return copy ? (const char *)copy->buffer.memory + (address - source->address) : NULL;
}

void hidden_memory_finish(struct hidden_memory *memory)
{
    if (!memory->device)
        return;
    /* The kernel keeps the pages of a copy that is still to run, but as spares they would be used again. */
    struct shared_device device = *memory->device;
    device.spares = memory->has_failed ? NULL : device.spares;
    if (memory->context_id)
        kernel_context_free(memory->device->fd, memory->context_id);
    ARRAY_FOR_EACH (copy, &memory->copies)
        buffer_finish(&copy->buffer, &device);
    buffer_finish(&memory->packets, &device);
    free(memory->copies.items);
}
