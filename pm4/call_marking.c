#include "pm4/call_marking.h"

#include "pm4/userdata.h"

static const struct call_kind {
    uint8_t api;    /* enum marker_api; 0 for none. */
    uint8_t event;  /* enum marker_event */
    uint8_t reason; /* enum barrier_reason; 0 where the call's flushes are no barrier. */
} kinds[CALL_COUNT] = {
    [CALL_FLUSHING_BARRIERS] = {API_BARRIER, EVENT_BARRIER, BARRIER_FOR_COMMAND},
    [CALL_DISCARDING_BARRIERS] = {API_BARRIER, EVENT_BARRIER, BARRIER_FOR_COMMAND},
    [CALL_ANY_BARRIERS] = {API_BARRIER, EVENT_BARRIER, BARRIER_FOR_COMMAND},
    [CALL_WAIT_EVENTS] = {API_WAIT_EVENTS, EVENT_WAIT_EVENTS, BARRIER_FOR_EVENTS},
    [CALL_BEGIN_PASS] = {API_BEGIN_PASS, EVENT_INTERNAL, BARRIER_FOR_PASS},
    [CALL_NEXT_SUBPASS] = {API_NEXT_SUBPASS, EVENT_INTERNAL, BARRIER_FOR_PASS},
    [CALL_END_PASS] = {API_END_PASS, EVENT_INTERNAL, BARRIER_FOR_PASS},
    [CALL_REST_OF_PASS] = {0, EVENT_INTERNAL, BARRIER_FOR_PASS},
    [CALL_BEGIN_RENDERING] = {API_BEGIN_PASS, EVENT_INTERNAL, 0},
    [CALL_BEGIN_RENDERING_CLEARING_COLOUR] = {API_BEGIN_PASS, EVENT_PASS_COLOUR_CLEAR, 0},
    [CALL_BEGIN_RENDERING_CLEARING_DEPTH] = {API_BEGIN_PASS, EVENT_PASS_DEPTH_CLEAR, 0},
    [CALL_END_RENDERING] = {API_END_PASS, EVENT_PASS_RESOLVE, 0},
    [CALL_COPY_BUFFER] = {API_COPY_BUFFER, EVENT_COPY_BUFFER, 0},
    [CALL_COPY_IMAGE] = {API_COPY_IMAGE, EVENT_COPY_IMAGE, 0},
    [CALL_BLIT_IMAGE] = {API_BLIT_IMAGE, EVENT_BLIT_IMAGE, 0},
    [CALL_COPY_BUFFER_TO_IMAGE] = {API_COPY_BUFFER_TO_IMAGE, EVENT_COPY_BUFFER_TO_IMAGE, 0},
    [CALL_COPY_IMAGE_TO_BUFFER] = {API_COPY_IMAGE_TO_BUFFER, EVENT_COPY_IMAGE_TO_BUFFER, 0},
    [CALL_UPDATE_BUFFER] = {API_UPDATE_BUFFER, EVENT_UPDATE_BUFFER, 0},
    [CALL_FILL_BUFFER] = {API_FILL_BUFFER, EVENT_FILL_BUFFER, 0},
    [CALL_CLEAR_COLOUR_IMAGE] = {API_CLEAR_COLOUR_IMAGE, EVENT_CLEAR_COLOUR_IMAGE, 0},
    [CALL_CLEAR_DEPTH_IMAGE] = {API_CLEAR_DEPTH_IMAGE, EVENT_CLEAR_DEPTH_IMAGE, 0},
    [CALL_CLEAR_ATTACHMENTS] = {API_CLEAR_ATTACHMENTS, EVENT_CLEAR_ATTACHMENTS, 0},
    [CALL_RESOLVE_IMAGE] = {API_RESOLVE_IMAGE, EVENT_RESOLVE_IMAGE, 0},
    [CALL_RESET_QUERIES] = {API_RESET_QUERIES, EVENT_RESET_QUERIES, 0},
    [CALL_COPY_QUERIES] = {API_COPY_QUERIES, EVENT_COPY_QUERIES, 0},
    [CALL_BUILD_STRUCTURES] = {API_DISPATCH, EVENT_BUILD_STRUCTURES, 0},
    [CALL_COPY_STRUCTURE] = {API_DISPATCH, EVENT_COPY_STRUCTURE, 0},
    [CALL_COPY_STRUCTURE_TO_MEMORY] = {API_DISPATCH, EVENT_COPY_STRUCTURE_TO_MEMORY, 0},
    [CALL_COPY_MEMORY_TO_STRUCTURE] = {API_DISPATCH, EVENT_COPY_MEMORY_TO_STRUCTURE, 0},
    [CALL_GENERATED_COMMANDS] = {API_EXECUTE_COMMANDS, EVENT_INTERNAL, 0},
};

static bool is_barrier(enum anchored_call call)
{
    return call >= CALL_FLUSHING_BARRIERS && call <= CALL_WAIT_EVENTS;
}

static void begin_barrier(struct call_marking *calls, struct pm4_stream *out)
{
    if (calls->in_barrier)
        return;
    uint32_t words[] = {MARKER_BARRIER_START | FIELD(MARKER_COMMAND_BUFFER_ID, calls->command_buffer_id),
                        kinds[calls->call].reason};
    emit_marker(out, words, 2);
    calls->in_barrier = true;
    calls->flush_flags = calls->transition_count = calls->last_transition = 0;
}

void call_marking_end_barrier(struct call_marking *calls, struct pm4_stream *out)
{
    if (!calls->in_barrier)
        return;
    uint32_t words[] = {
        MARKER_BARRIER_END | FIELD(MARKER_COMMAND_BUFFER_ID, calls->command_buffer_id) |
            (calls->flush_flags & BARRIER_FIRST_WORD_FLAGS),
        (calls->flush_flags & ~BARRIER_FIRST_WORD_FLAGS) | FIELD(BARRIER_TRANSITION_COUNT, calls->transition_count),
    };
    emit_marker(out, words, 2);
    calls->in_barrier = false;
}

void call_marking_switch(struct call_marking *calls, struct pm4_stream *out, enum anchored_call call)
{
    if (kinds[calls->call].api)
        emit_api_marker(out, kinds[calls->call].api, true);
    call_marking_end_barrier(calls, out);
    calls->call = call;
    if (kinds[call].api)
        emit_api_marker(out, kinds[call].api, false);
    if (is_barrier(call))
        begin_barrier(calls, out);
}

/* The driver also syncs the prefetcher for much that is no barrier. */
bool call_marking_wants_flush(const struct call_marking *calls, uint32_t flags)
{
    return calls->in_barrier || (kinds[calls->call].reason && (flags & ~BARRIER_SYNC_PREFETCH));
}

void call_marking_flush(struct call_marking *calls, struct pm4_stream *out, uint32_t flags)
{
    begin_barrier(calls, out);
    calls->flush_flags |= flags;
}

enum anchored_call call_after_secondary(enum anchored_call before)
{
    return before >= CALL_BEGIN_PASS && before <= CALL_BEGIN_RENDERING_CLEARING_DEPTH ? CALL_REST_OF_PASS : CALL_NONE;
}

/* One transition can take several draws or dispatches. */
static void mark_transition(struct call_marking *calls, struct pm4_stream *out, uint32_t flags)
{
    begin_barrier(calls, out);
    uint32_t words[] = {MARKER_LAYOUT_TRANSITION | flags, 0};
    if (calls->last_transition == words[0])
        return;
    emit_marker(out, words, 2);
    calls->last_transition = words[0];
    calls->transition_count++;
}

uint32_t call_marking_driver_work(struct call_marking *calls, struct pm4_stream *out, const struct shader_state *state,
                                  bool dispatch)
{
    enum anchored_call call = calls->call;
    uint32_t transition = dispatch ? 0 : shader_state_transition(state);
    if (is_barrier(call)) {
        mark_transition(calls, out, call == CALL_DISCARDING_BARRIERS ? TRANSITION_INITIALISE : transition);
        return kinds[call].event;
    }
    if (transition && kinds[call].reason) {
        mark_transition(calls, out, transition);
        return EVENT_BARRIER;
    }
    call_marking_end_barrier(calls, out);
    /* A pass's dispatch may clear, resolve or change a layout, and nothing shows which. A draw's state does. */
    if (!dispatch && (call == CALL_BEGIN_PASS || call == CALL_BEGIN_RENDERING))
        return shader_state_writes_colour(state) ? EVENT_PASS_COLOUR_CLEAR : EVENT_PASS_DEPTH_CLEAR;
    return !dispatch && call == CALL_END_PASS ? EVENT_PASS_RESOLVE : kinds[call].event;
}
