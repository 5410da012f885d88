#include "sim/engine/trace.h"

#include "gpu/field.h"
#include "gpu/registers.h"
#include "sim/engine/memory.h"
#include "sim/engine/recorder.h"
#include "sim/engine/registers.h"
#include "sim/kernel/device.h"
#include "sim/kernel/job.h"
#include "sim/kernel/power.h"
#include "sim/kernel/scheduler.h"

#include <inttypes.h>

static struct trace_unit units[MAX_ENGINES];
static enum ip started_from;

static uint32_t live_engines(void)
{
    uint32_t mask = 0;
    for (unsigned engine = 0; engine < MAX_ENGINES; engine++)
        mask |= (uint32_t)(chip_cu_mask(settings.chip, engine, 0) != 0) << engine;
    return mask;
}

/* A read under broadcast gives the first engine. NULL if a harvested engine is selected. */
static struct trace_unit *selected_unit(void)
{
    uint32_t engines = registers_selected_engines() & live_engines();
    return engines ? &units[__builtin_ctz(engines)] : NULL;
}

static unsigned register_index(uint32_t address)
{
    return (address - trace_layout()->first_register) / 4;
}

uint32_t trace_field(const struct trace_unit *unit, struct register_field field)
{
    return field.mask ? FIELD_OF(field.mask, unit->registers[register_index(field.address)]) : 0;
}

struct trace_unit *trace_recording_unit(unsigned engine)
{
    return units[engine].state == TRACE_RECORDING ? &units[engine] : NULL;
}

bool trace_owns_register(uint32_t address)
{
    return address >= trace_layout()->first_register && address <= trace_layout()->last_register;
}

bool trace_running_in(const struct vm *vm)
{
    for (const struct trace_unit *unit = units; unit < units + MAX_ENGINES; unit++)
        if (unit->vm && (!vm || unit->vm == vm))
            return !scheduler_is_hung();
    return false;
}

bool trace_writes_through(const struct mapping *mapping)
{
    for (const struct trace_unit *unit = units; unit < units + MAX_ENGINES; unit++)
        if (unit->mapping == mapping)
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
    if (!trace_field(unit, trace_layout()->size))
        stream_violation(stream, "the trace buffer has a size of zero");
}

/* The registers hold pages, so a misaligned buffer shows only through what it then overlaps. */
static void check_no_overlap(const struct stream *stream, uint64_t start, uint64_t end, const char *what)
{
    for (const struct trace_unit *unit = units; unit < units + MAX_ENGINES; unit++)
        if (start < unit->buffer_end && unit->buffer_start < end)
            stream_violation(stream, "%s at %" PRIx64 " overlaps the trace buffer of engine %td: misaligned or shared",
                             what, start, unit - units);
}

void trace_check_read_back(const struct stream *stream, uint64_t target_address)
{
    check_no_overlap(stream, target_address & VA_MASK, (target_address & VA_MASK) + 4, "the status read-back");
}

static void claim_device(const struct stream *stream, struct trace_unit *unit, const struct mapping *mapping)
{
    device_lock();
    if (!power_pstate())
        stream_violation(stream, "tracing without a profile pstate");
    if (!stream->job->vm->has_reserved_vmid || settings.isolation)
        stream_violation(stream, "tracing without a reserved VMID of its own");
    unit->vm = stream->job->vm;
    unit->mapping = mapping;
    device_unlock();
}

static bool has_translation_error(const struct trace_unit *unit)
{
    return settings.translation_error_engines >> (unit - units) & 1;
}

static void turn_on(struct stream *stream, struct trace_unit *unit, uint32_t control)
{
    const struct trace_layout *layout = trace_layout();
    check_controls(stream, unit, control);
    for (struct trace_unit *other = units; other < units + MAX_ENGINES; other++)
        if (other->state == TRACE_OFF)
            other->buffer_start = other->buffer_end = 0;

    uint64_t page = join_dwords(trace_field(unit, layout->base_low), trace_field(unit, layout->base_high));
    uint64_t start = page * PAGE_BYTES & VA_MASK, size_bytes = (uint64_t)trace_field(unit, layout->size) * PAGE_BYTES;
    const struct mapping *mapping = memory_mapping(stream, "the trace buffer", start, size_bytes, ACCESS_WRITE);
    check_no_overlap(stream, start, start + size_bytes, "the trace buffer");
    claim_device(stream, unit, mapping);

    unit->state = TRACE_ARMED;
    unit->buffer_start = start;
    unit->buffer_end = start + size_bytes;
    unit->finished = unit->pointer_cleared = false;
    unit->tokens = (struct token_writer){.engine = unit - units};
    if (!settings.no_tokens && !has_translation_error(unit)) {
        unit->tokens.buffer = memory_view(stream, "the trace buffer", start, size_bytes, ACCESS_WRITE);
        /* From GFX10 on the last line is never written. */
        unit->tokens.capacity_bytes = size_bytes - (settings.chip->generation >= SIM_GFX10 ? TRACE_LINE_BYTES : 0);
    }
}

static void turn_off(struct trace_unit *unit)
{
    tokens_end_line(&unit->tokens);
    unit->state = TRACE_OFF;
    unit->size_written = false;
    device_lock();
    unit->vm = NULL;
    unit->mapping = NULL;
    device_unlock();
}

static void write_unit(struct stream *stream, struct trace_unit *unit, uint32_t address, uint32_t value)
{
    const struct trace_layout *layout = trace_layout();
    bool turns_on = address == layout->mode.address && (value & layout->mode.mask);
    if (unit->state != TRACE_OFF &&
        (turns_on || address == layout->base_low.address || address == layout->size.address))
        stream_violation(stream, "engine %td is set up while its trace is already on: the mode must come last",
                         unit - units);
    if (address == layout->base_low.address && settings.chip->generation >= SIM_GFX10 && !unit->size_written)
        stream_violation(stream, "the trace buffer's base is written before its size");

    unit->registers[register_index(address)] = value;
    unit->size_written |= address == layout->size.address;
    unit->pointer_cleared |= layout->reset.mask ? address == layout->reset.address && (value & layout->reset.mask)
                                                : address == layout->write_pointer.address && !value;
    if (turns_on)
        turn_on(stream, unit, value);
    else if (address == layout->mode.address && unit->state != TRACE_OFF)
        turn_off(unit);
}

void trace_write_register(struct stream *stream, uint32_t address, uint32_t value)
{
    uint32_t engines = registers_selected_engines() & live_engines();
    for (unsigned engine = 0; engine < MAX_ENGINES; engine++)
        if (engines >> engine & 1)
            write_unit(stream, &units[engine], address, value);
}

uint32_t trace_read_register(uint32_t address)
{
    const struct trace_layout *layout = trace_layout();
    const struct trace_unit *unit = selected_unit();
    if (!unit)
        return 0;

    uint64_t produced_bytes = unit->tokens.produced_nibbles / 2;
    uint64_t written_bytes = MIN(produced_bytes, unit->tokens.capacity_bytes);
    uint64_t pointer_base = settings.chip->generation == SIM_GFX11 ? unit->buffer_start : 0;
    const struct {
        struct register_field field;
        uint64_t value;
    } live[] = {
        {layout->write_pointer, (pointer_base + written_bytes) / TRACE_LINE_BYTES},
        {layout->finish_done, unit->finished && !settings.chip->finish_never_done ? UINT32_MAX : 0},
        {layout->busy, unit->state != TRACE_OFF},
        {layout->error, unit->buffer_end && has_translation_error(unit)},
        {layout->full, produced_bytes > written_bytes},
        {layout->lines_produced, produced_bytes / TRACE_LINE_BYTES},
        /* Real chips count drops that never happened, so this is never zero once there are tokens. */
        {layout->bytes_dropped, produced_bytes - written_bytes + (produced_bytes ? TRACE_LINE_BYTES : 0)},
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
    for (struct trace_unit *unit = units; unit < units + MAX_ENGINES; unit++) {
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
    for (struct trace_unit *unit = units; unit < units + MAX_ENGINES; unit++) {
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
    for (const struct trace_unit *unit = units; unit < units + MAX_ENGINES; unit++)
        if (unit->vm == stream->job->vm && !buffer_list_makes_resident(stream->job->buffers, unit->mapping->buffer))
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
