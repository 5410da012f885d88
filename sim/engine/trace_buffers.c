/* No document describes double buffering. This is the behaviour that aqlprofile's packets and its reading of the
 * status imply. */
#include "sim/engine/trace_buffers.h"

#include "sim/engine/memory.h"
#include "sim/kernel/device.h"

#include <inttypes.h>

static bool is_vega(void)
{
    return settings.chip->generation < SIM_GFX10;
}

/* The registers hold pages, so a misaligned buffer shows only through what it then overlaps. */
static void check_no_overlap(const struct stream *stream, uint64_t start, uint64_t end, const char *what)
{
    for (unsigned index = 0; index < MAX_TRACE_UNITS; index++) {
        const struct trace_buffer *buffers = trace_unit_at(index)->buffers;
        for (const struct trace_buffer *buffer = buffers; buffer < buffers + 2; buffer++)
            if (start < buffer->end && buffer->start < end)
                stream_violation(stream,
                                 "%s at %" PRIx64 " overlaps the trace buffer of engine %u: misaligned or shared", what,
                                 start, index);
    }
}

void trace_check_read_back(const struct stream *stream, uint64_t target_address)
{
    check_no_overlap(stream, target_address & VA_MASK, (target_address & VA_MASK) + 4, "the status read-back");
}

static void load_buffer(struct stream *stream, struct trace_unit *unit, unsigned slot)
{
    const struct buffer_fields *fields = &trace_layout()->buffers[is_vega() ? 0 : slot];
    uint64_t page = join_dwords(trace_field(unit, fields->base_low), trace_field(unit, fields->base_high));
    uint64_t start = page * PAGE_BYTES & VA_MASK, size_bytes = (uint64_t)trace_field(unit, fields->size) * PAGE_BYTES;
    if (!size_bytes)
        stream_violation(stream, "the trace buffer has a size of zero");

    struct trace_buffer *buffer = &unit->buffers[slot];
    buffer->start = buffer->end = 0;
    const struct mapping *mapping = memory_mapping(stream, "the trace buffer", start, size_bytes, ACCESS_WRITE);
    check_no_overlap(stream, start, start + size_bytes, "the trace buffer");
    void *memory = memory_view(stream, "the trace buffer", start, size_bytes, ACCESS_WRITE);
    device_lock();
    *buffer = (struct trace_buffer){start, start + size_bytes, memory, mapping, .offered = true};
    device_unlock();
}

static void begin_buffer(struct trace_unit *unit, unsigned slot)
{
    struct trace_buffer *buffer = &unit->buffers[slot];
    buffer->offered = false;
    unit->current = slot;
    unit->tokens.buffer = buffer->memory;
    unit->tokens.origin_nibbles = unit->tokens.produced_nibbles;
    /* From GFX10 on the last line of a lone buffer is never written. */
    unit->tokens.capacity_bytes = buffer->end - buffer->start - (is_vega() || unit->has_two ? 0 : TRACE_LINE_BYTES);
}

static void turn_to_other(struct token_writer *writer)
{
    struct trace_unit *unit = trace_unit_at(writer->engine);
    unit->buffers[unit->current].full = true;
    if (unit->buffers[!unit->current].offered) {
        begin_buffer(unit, !unit->current);
    } else if (is_vega()) {
        unit->lost = true;
        begin_buffer(unit, unit->current);
    }
}

void trace_buffers_open(struct stream *stream, struct trace_unit *unit)
{
    for (unsigned index = 0; index < MAX_TRACE_UNITS; index++) {
        struct trace_unit *other = trace_unit_at(index);
        for (unsigned slot = 0; other->state == TRACE_OFF && slot < 2; slot++)
            other->buffers[slot].start = other->buffers[slot].end = other->buffers[slot].offered = 0;
    }
    unit->has_two = trace_field(unit, trace_layout()->two_buffers);
    if (unit->has_two && !is_vega() && settings.chip->generation != SIM_GFX12)
        stream_violation(stream, "double buffering is turned on for a chip on which it is not known to work");
    unit->lost = unit->buffers[1].full = false;
    unit->tokens.when_full = unit->has_two ? turn_to_other : NULL;
    load_buffer(stream, unit, 0);
    begin_buffer(unit, 0);
}

void trace_buffers_close(struct trace_unit *unit)
{
    unit->buffers[0].mapping = unit->buffers[1].mapping = NULL;
}

bool trace_buffers_lost_tokens(const struct trace_unit *unit)
{
    const struct token_writer *tokens = &unit->tokens;
    return unit->lost || tokens->produced_nibbles - tokens->origin_nibbles > 2 * tokens->capacity_bytes;
}

bool trace_buffers_await_swap(const struct trace_unit *unit)
{
    return unit->has_two && !unit->buffers[!unit->current].offered && !trace_buffers_lost_tokens(unit);
}

static void take_buffer(struct stream *stream, struct trace_unit *unit, unsigned slot)
{
    bool stalled = !is_vega() && unit->buffers[unit->current].full;
    if (slot == unit->current && !stalled)
        stream_violation(stream, "engine %u is handed the buffer that it is filling", unit->tokens.engine);
    if (unit->buffers[slot].offered)
        stream_violation(stream, "engine %u is handed a buffer that it has not filled", unit->tokens.engine);
    unit->lost = trace_buffers_lost_tokens(unit);
    load_buffer(stream, unit, slot);
    if (is_vega())
        unit->buffers[unit->current].full = false;
    else if (stalled)
        begin_buffer(unit, slot);
}

/* The high half of the base comes last, and makes it count. */
bool trace_buffers_offer(struct stream *stream, struct trace_unit *unit, uint32_t address)
{
    for (unsigned slot = 0; unit->has_two && slot < 2; slot++) {
        const struct buffer_fields *fields = &trace_layout()->buffers[slot];
        if (address == fields->base_high.address)
            take_buffer(stream, unit, is_vega() ? !unit->current : slot);
        if (address == fields->base_high.address || address == fields->base_low.address)
            return true;
    }
    return false;
}
