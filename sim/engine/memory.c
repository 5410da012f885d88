#include "sim/engine/memory.h"

#include "sim/kernel/device.h"
#include "sim/kernel/job.h"

#include <inttypes.h>
#include <string.h>

static const struct mapping *find_resident(struct stream *stream, const char *what, uint64_t address)
{
    for (size_t i = 0; i < COUNT_OF(stream->recent_mappings); i++) {
        const struct mapping *recent = stream->recent_mappings[i];
        if (recent && recent->start <= address && address < recent->end)
            return recent;
    }

    device_lock();
    const struct mapping *mapping = vm_find(stream->job->vm, address, stream->job->serial);
    device_unlock();
    if (!mapping)
        stream_violation(stream, "%s at %" PRIx64 " is not mapped", what, address);
    if (mapping->buffer && !buffer_list_makes_resident(stream->job->buffers, mapping->buffer))
        stream_violation(stream, "%s at %" PRIx64 " is not resident: neither in the BO list nor always valid", what,
                         address);
    stream->recent_mappings[stream->mappings_found++ % COUNT_OF(stream->recent_mappings)] = mapping;
    return mapping;
}

static const struct mapping *find(struct stream *stream, const char *what, uint64_t address, enum access access)
{
    const struct mapping *mapping = find_resident(stream, what, address & VA_MASK);
    if (access == ACCESS_WRITE && !mapping->writable)
        stream_violation(stream, "%s at %" PRIx64 " is written but read-only", what, address & VA_MASK);
    return mapping;
}

static uint8_t *host_pointer(const struct mapping *mapping, uint64_t address)
{
    if (!mapping->buffer)
        return NULL;
    return mapping->buffer->memory + mapping->offset_bytes + ((address & VA_MASK) - mapping->start);
}

const struct mapping *memory_mapping(struct stream *stream, const char *what, uint64_t address, uint64_t size_bytes,
                                     enum access access)
{
    const struct mapping *mapping = find(stream, what, address, access);
    if (!mapping->buffer || size_bytes > mapping->end - (address & VA_MASK))
        stream_violation(stream, "%s at %" PRIx64 " is not mapped for all of its %" PRIu64 " bytes", what,
                         address & VA_MASK, size_bytes);
    return mapping;
}

void *memory_view(struct stream *stream, const char *what, uint64_t address, uint64_t size_bytes, enum access access)
{
    return host_pointer(memory_mapping(stream, what, address, size_bytes, access), address);
}

struct span {
    uint8_t *data; /* NULL for unbound sparse pages. */
    uint64_t size_bytes;
};

/* The start of a range, as far as one mapping goes. */
static struct span first_span(struct stream *stream, uint64_t address, uint64_t size_bytes, enum access access)
{
    const struct mapping *mapping = find(stream, "memory", address, access);
    return (struct span){host_pointer(mapping, address), MIN(size_bytes, mapping->end - (address & VA_MASK))};
}

void memory_read(struct stream *stream, uint64_t address, void *data, uint64_t size_bytes)
{
    for (uint64_t done = 0; done < size_bytes;) {
        struct span span = first_span(stream, address + done, size_bytes - done, ACCESS_READ);
        if (span.data)
            memmove((uint8_t *)data + done, span.data, span.size_bytes);
        else
            memset((uint8_t *)data + done, 0, span.size_bytes);
        done += span.size_bytes;
    }
}

void memory_write(struct stream *stream, uint64_t address, const void *data, uint64_t size_bytes)
{
    for (uint64_t done = 0; done < size_bytes;) {
        struct span span = first_span(stream, address + done, size_bytes - done, ACCESS_WRITE);
        if (span.data)
            memmove(span.data, (const uint8_t *)data + done, span.size_bytes);
        done += span.size_bytes;
    }
}

void memory_copy(struct stream *stream, uint64_t target, uint64_t source, uint64_t size_bytes)
{
    for (uint64_t done = 0; done < size_bytes;) {
        struct span span = first_span(stream, target + done, size_bytes - done, ACCESS_WRITE);
        if (span.data)
            memory_read(stream, source + done, span.data, span.size_bytes);
        done += span.size_bytes;
    }
}

void memory_fill(struct stream *stream, uint64_t address, uint32_t pattern, uint64_t size_bytes)
{
    uint32_t block[256];
    for (size_t i = 0; i < COUNT_OF(block); i++)
        block[i] = pattern;
    for (uint64_t done = 0; done < size_bytes; done += sizeof(block))
        memory_write(stream, address + done, block, MIN(sizeof(block), size_bytes - done));
}

static void check_aligned(const struct stream *stream, uint64_t address)
{
    if (address % 4)
        stream_violation(stream, "malformed packet: the address %" PRIx64 " is not a multiple of 4", address);
}

uint64_t memory_load(struct stream *stream, uint64_t address, unsigned size_bytes)
{
    uint64_t value = 0;
    check_aligned(stream, address);
    memory_read(stream, address, &value, size_bytes);
    return value;
}

void memory_store(struct stream *stream, uint64_t address, uint64_t value, unsigned size_bytes)
{
    check_aligned(stream, address);
    memory_write(stream, address, &value, size_bytes);
}
