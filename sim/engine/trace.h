/* The thread-trace unit of each shader engine: its registers, its states, and the ways to hang it. */
#pragma once

#include "sim/engine/events.h"
#include "sim/engine/stream.h"
#include "sim/engine/tokens.h"
#include "sim/engine/trace_layout.h"

struct mapping;
struct vm;

enum trace_state {
    TRACE_OFF,
    TRACE_ARMED, /* The mode is on, and the start event has not come. */
    TRACE_RECORDING,
    TRACE_STOPPED,
};

struct trace_unit {
    uint32_t registers[32];
    enum trace_state state;
    bool finished, size_written, pointer_cleared;
    uint64_t buffer_start, buffer_end;
    struct token_writer tokens;
    /* Set while the mode is on, under the device lock. */
    const struct vm *vm;
    const struct mapping *mapping;
};

/* NULL unless that engine is taking tokens. */
struct trace_unit *trace_recording_unit(unsigned engine);
uint32_t trace_field(const struct trace_unit *unit, struct register_field field);

bool trace_owns_register(uint32_t address);
void trace_write_register(struct stream *stream, uint32_t address, uint32_t value);
uint32_t trace_read_register(uint32_t address);
void trace_event(const struct stream *stream, enum event event);
void trace_set_compute_enable(const struct stream *stream, bool enable);

void trace_check_resident(const struct stream *stream);
void trace_check_wait(const struct stream *stream, uint32_t address, uint32_t mask);
void trace_check_read_back(const struct stream *stream, uint64_t target_address);

/* For the kernel, with the device lock held. A NULL VM means any. Both are false on a hung device, which a real
 * kernel would reset. */
bool trace_running_in(const struct vm *vm);
bool trace_writes_through(const struct mapping *mapping);
