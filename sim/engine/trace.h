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

struct trace_buffer {
    uint64_t start, end;
    uint8_t *memory;
    const struct mapping *mapping; /* Set while the mode is on, under the device lock. */
    bool offered, full;            /* The unit may go on to it; has filled it. */
};

struct trace_unit {
    uint32_t registers[32];
    enum trace_state state;
    bool finished, size_written, pointer_cleared;
    struct trace_buffer buffers[2];
    unsigned current;
    bool has_two, lost;
    struct token_writer tokens;
    const struct vm *vm; /* Set while the mode is on, under the device lock. */
};

/* Units are numbered through the dies. */
struct trace_unit *trace_unit_at(unsigned index);

/* NULL unless that one is taking tokens, and its die runs the present packet. */
struct trace_unit *trace_recording_unit(unsigned index);

/* The dies that run the packets to come: those of a PRED_EXEC, or ALL_DIES. */
#define ALL_DIES 0xffu
void trace_select_dies(uint32_t mask);

/* Whether new work should wait, so that a swap is in time however busy the machine is. */
bool trace_holds_work(struct stream *stream);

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

/* What a reset of the whole GPU does. Call it on the GPU thread, with the device lock held. */
void trace_reset(void);
