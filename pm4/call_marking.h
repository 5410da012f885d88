/* The markers of the calls that anchors announce: API calls, barriers, layout transitions, and the event types of the
 * work that the driver does for them. */
#pragma once

#include "pm4/anchor.h"
#include "pm4/shader_state.h"
#include "pm4/stream.h"

/* Zeroed, with the id set, at the start of a command buffer. */
struct call_marking {
    uint32_t command_buffer_id;
    enum anchored_call call;
    bool in_barrier;
    uint32_t flush_flags, transition_count, last_transition;
};

/* Ends the open call and its barrier, and begins `call`. */
void call_marking_switch(struct call_marking *calls, struct pm4_stream *out, enum anchored_call call);

/* Whether packets with these BARRIER_ flags need call_marking_flush before them. */
bool call_marking_wants_flush(const struct call_marking *calls, uint32_t flags);
void call_marking_flush(struct call_marking *calls, struct pm4_stream *out, uint32_t flags);

static inline bool call_marking_in_driver(const struct call_marking *calls)
{
    return calls->call > CALL_FLUSHING_BARRIERS;
}

/* The call that is open when a secondary returns, given the one that was open before it. */
enum anchored_call call_after_secondary(enum anchored_call before);

void call_marking_end_barrier(struct call_marking *calls, struct pm4_stream *out);

/* Before a draw or dispatch of the driver's own. Gives its enum marker_event. */
uint32_t call_marking_driver_work(struct call_marking *calls, struct pm4_stream *out, const struct shader_state *state,
                                  bool dispatch);
