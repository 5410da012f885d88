#include "sim/engine/trace.h"

#include "gpu/field.h"
#include "gpu/registers.h"
#include "sim/clock.h"
#include "sim/engine/recorder.h"
#include "sim/engine/registers.h"
#include "sim/engine/trace_buffers.h"
#include "sim/kernel/device.h"
#include "sim/kernel/job.h"
#include "sim/kernel/power.h"
#include "sim/kernel/scheduler.h"

#include <string.h>

#define SWAP_PATIENCE_NS (30 * NS_PER_SECOND)

static struct trace_unit units[MAX_TRACE_UNITS];
static enum ip started_from;
static uint32_t selected_dies = ALL_DIES;

void trace_select_dies(uint32_t mask)
{
    selected_dies = mask;
}

/* The live units among those engines of each selected die. */
static uint32_t units_of(uint32_t engines)
{
    const struct chip *chip = settings.chip;
    uint32_t mask = 0;
    for (unsigned die = 0; die < MAX(chip->dies, 1); die++)
        for (unsigned engine = 0; (selected_dies >> die & 1) && engine < chip->shaders.engines; engine++)
            if ((engines >> engine & 1) && chip_cu_mask(chip, engine, 0))
                mask |= 1u << (die * chip->shaders.engines + engine);
    return mask;
}

/* A read under broadcast gives the first engine. NULL if a harvested engine is selected. */
static struct trace_unit *selected_unit(void)
{
    uint32_t selected = units_of(registers_selected_engines());
    if (settings.chip->dies && __builtin_popcount(selected_dies) > 1)
        violation("a trace register is read by several dies at once");
    return selected ? &units[__builtin_ctz(selected)] : NULL;
}

static unsigned register_index(uint32_t address)
{
    return (address - trace_layout()->first_register) / 4;
}

uint32_t trace_field(const struct trace_unit *unit, struct register_field field)
{
    return field.mask ? FIELD_OF(field.mask, unit->registers[register_index(field.address)]) : 0;
}

struct trace_unit *trace_unit_at(unsigned index)
{
    return &units[index];
}

struct trace_unit *trace_recording_unit(unsigned index)
{
    bool records = units[index].state == TRACE_RECORDING;
    return records && (selected_dies >> index / settings.chip->shaders.engines & 1) ? &units[index] : NULL;
}

bool trace_holds_work(struct stream *stream)
{
    bool awaited = false;
    for (const struct trace_unit *unit = units; unit < units + MAX_TRACE_UNITS; unit++)
        awaited |= unit->state == TRACE_RECORDING && trace_buffers_await_swap(unit);
    if (!awaited)
        stream->hold_deadline_ns = 0;
    else if (!stream->hold_deadline_ns)
        stream->hold_deadline_ns = clock_now_ns() + SWAP_PATIENCE_NS;
    return awaited && clock_now_ns() < stream->hold_deadline_ns;
}

bool trace_owns_register(uint32_t address)
{
    return address >= trace_layout()->first_register && address <= trace_layout()->last_register;
}

bool trace_running_in(const struct vm *vm)
{
    for (const struct trace_unit *unit = units; unit < units + MAX_TRACE_UNITS; unit++)
        if (unit->vm && (!vm || unit->vm == vm))
            return !scheduler_is_hung();
    return false;
}

bool trace_writes_through(const struct mapping *mapping)
{
    for (const struct trace_unit *unit = units; unit < units + MAX_TRACE_UNITS; unit++)
        if (unit->buffers[0].mapping == mapping || unit->buffers[1].mapping == mapping)
            return !scheduler_is_hung();
    return false;
}

static void check_controls(const struct stream *stream, const struct trace_unit *unit, uint32_t control)
{
    enum generation generation = settings.chip->generation;
    if (generation == SIM_GFX8)
        stream_violation(stream, "thread trace is turned on for a GFX8 chip, where it is not simulated");
    if (generation == SIM_GFX10_3 && !((control & GFX10_SQ_THREAD_TRACE_CTRL__AUTO_FLUSH_MODE) &&
                                       (control & GFX10_SQ_THREAD_TRACE_CTRL__LOWATER_OFFSET)))
        stream_violation(stream, "GFX10.3 needs AUTO_FLUSH_MODE and LOWATER_OFFSET in SQ_THREAD_TRACE_CTRL");
    if ((generation == SIM_GFX9 || generation == SIM_GFX12) && !unit->pointer_cleared)
        stream_violation(stream, "the trace starts without its write pointer cleared");
}

static void claim_device(const struct stream *stream, struct trace_unit *unit)
{
    device_lock();
    if (!power_pstate())
        stream_violation(stream, "tracing without a profile pstate");
    if (!stream->job->vm->has_reserved_vmid || settings.isolation)
        stream_violation(stream, "tracing without a reserved VMID of its own");
    unit->vm = stream->job->vm;
    device_unlock();
}

static bool has_translation_error(const struct trace_unit *unit)
{
    return settings.translation_error_engines >> (unit - units) & 1;
}

static void turn_on(struct stream *stream, struct trace_unit *unit, uint32_t control)
{
    check_controls(stream, unit, control);
    unit->tokens = (struct token_writer){.engine = unit - units};
    trace_buffers_open(stream, unit);
    claim_device(stream, unit);
    unit->state = TRACE_ARMED;
    unit->finished = unit->pointer_cleared = false;
    if (settings.no_tokens || has_translation_error(unit))
        unit->tokens.buffer = NULL;
}

static void turn_off(struct trace_unit *unit)
{
    tokens_end_line(&unit->tokens);
    unit->state = TRACE_OFF;
    unit->size_written = false;
    device_lock();
    unit->vm = NULL;
    trace_buffers_close(unit);
    device_unlock();
}

static void write_unit(struct stream *stream, struct trace_unit *unit, uint32_t address, uint32_t value)
{
    const struct trace_layout *layout = trace_layout();
    bool turns_on = address == layout->mode.address && (value & layout->mode.mask);
    const struct buffer_fields *first = &layout->buffers[0];
    unit->registers[register_index(address)] = value;
    if (unit->state != TRACE_OFF && trace_buffers_offer(stream, unit, address))
        return;
    if (unit->state != TRACE_OFF && (turns_on || address == first->base_low.address || address == first->size.address))
        stream_violation(stream, "engine %td is set up while its trace is already on: the mode must come last",
                         unit - units);
    if (address == first->base_low.address && settings.chip->generation >= SIM_GFX10 && !unit->size_written)
        stream_violation(stream, "the trace buffer's base is written before its size");

    unit->size_written |= address == first->size.address;
    unit->pointer_cleared |= layout->reset.mask ? address == layout->reset.address && (value & layout->reset.mask)
                                                : address == layout->write_pointer.address && !value;
    if (turns_on)
        turn_on(stream, unit, value);
    else if (address == layout->mode.address && unit->state != TRACE_OFF)
        turn_off(unit);
}

void trace_write_register(struct stream *stream, uint32_t address, uint32_t value)
{
    for (uint32_t left = units_of(registers_selected_engines()); left; left &= left - 1)
        write_unit(stream, &units[__builtin_ctz(left)], address, value);
}

uint32_t trace_read_register(uint32_t address)
{
    const struct trace_layout *layout = trace_layout();
    const struct trace_unit *unit = selected_unit();
    if (!unit)
        return 0;

    uint64_t produced_bytes = unit->tokens.produced_nibbles / 2;
    uint64_t offered_bytes = produced_bytes - unit->tokens.origin_nibbles / 2;
    uint64_t written_bytes = MIN(offered_bytes, unit->tokens.capacity_bytes);
    bool first_full = unit->buffers[0].full || (!layout->buffers[1].full.mask && unit->buffers[1].full);
    uint64_t pointer_base = settings.chip->generation == SIM_GFX11 ? unit->buffers[0].start : 0;
    const struct {
        struct register_field field;
        uint64_t value;
    } live[] = {
        {layout->write_pointer, (pointer_base + written_bytes) / TRACE_LINE_BYTES},
        {layout->finish_done, unit->finished && !settings.chip->finish_never_done ? UINT32_MAX : 0},
        {layout->busy, unit->state != TRACE_OFF},
        {layout->error, unit->buffers[0].end && has_translation_error(unit)},
        {layout->buffers[0].full, unit->has_two ? first_full : offered_bytes > written_bytes},
        {layout->buffers[1].full, unit->buffers[1].full},
        {layout->lost, unit->has_two && trace_buffers_lost_tokens(unit)},
        {layout->lines_produced, produced_bytes / TRACE_LINE_BYTES},
        /* Real chips count drops that never happened, so this is never zero once there are tokens. */
        {layout->bytes_dropped, offered_bytes - written_bytes + (produced_bytes ? TRACE_LINE_BYTES : 0)},
    };
    uint32_t value = unit->registers[register_index(address)];
    for (size_t i = 0; i < COUNT_OF(live); i++)
        if (live[i].field.mask && live[i].field.address == address)
            value = (value & ~live[i].field.mask) | FIELD(live[i].field.mask, live[i].value);
    return value;
}

/* Returns how many units were in the state `from`. */
static unsigned move_units(enum trace_state from, enum trace_state to)
{
    unsigned count = 0;
    for (struct trace_unit *unit = units; unit < units + MAX_TRACE_UNITS; unit++) {
        if (unit->state == from) {
            unit->state = to;
            count++;
        }
    }
    return count;
}

/* False if no engine was waiting for it. */
static bool start(const struct stream *stream)
{
    if (!move_units(TRACE_ARMED, TRACE_RECORDING))
        return false;
    started_from = stream->ip;
    recorder_begin();
    return true;
}

static void finish(const struct stream *stream)
{
    bool started = false;
    for (struct trace_unit *unit = units; unit < units + MAX_TRACE_UNITS; unit++) {
        if (unit->state == TRACE_RECORDING || unit->state == TRACE_STOPPED) {
            tokens_end_line(&unit->tokens);
            unit->finished = started = true;
        }
    }
    if (!started)
        stream_violation(stream, "a stop with no start");
}

void trace_event(const struct stream *stream, enum event event)
{
    if (event == EVENT_TRACE_FINISH)
        finish(stream);
    else if (stream->ip == IP_COMPUTE)
        stream_violation(stream, "a compute ring starts and stops with COMPUTE_THREAD_TRACE_ENABLE, not with events");
    else if (event == EVENT_TRACE_START && !start(stream))
        stream_violation(stream, "a start with no engine set up for it");
    else if (event == EVENT_TRACE_STOP && !move_units(TRACE_RECORDING, TRACE_STOPPED))
        stream_violation(stream, "a stop with no start");
}

void trace_set_compute_enable(const struct stream *stream, bool enable)
{
    /* The register belongs to one queue, so writing it beside a trace from graphics changes nothing. */
    if (enable)
        start(stream);
    else if (started_from == IP_COMPUTE)
        move_units(TRACE_RECORDING, TRACE_STOPPED);
}

void trace_check_resident(const struct stream *stream)
{
    for (const struct trace_unit *unit = units; unit < units + MAX_TRACE_UNITS; unit++)
        for (const struct trace_buffer *buffer = unit->buffers; buffer < unit->buffers + 2; buffer++)
            if (unit->vm == stream->job->vm && buffer->mapping &&
                !buffer_list_makes_resident(stream->job->buffers, buffer->mapping->buffer))
                stream_violation(stream, "the trace buffer is not resident for a job that runs while tracing");
}

void trace_check_wait(const struct stream *stream, uint32_t address, uint32_t mask)
{
    const struct trace_unit *unit = selected_unit();
    struct register_field done = trace_layout()->finish_done;
    if (!unit)
        stream_violation(stream, "a wait on a harvested engine");
    if (address == done.address && (mask & done.mask) && settings.chip->finish_never_done)
        stream_violation(stream, "a wait for FINISH_DONE, which never comes on a chip with harvested render backends");
}

void trace_reset(void)
{
    memset(units, 0, sizeof(units));
}
