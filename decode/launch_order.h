/* Tells which draw or dispatch a wave belongs to.
 *
 * A graphics ring writes an event's marker long before its waves start, and several events are in flight at once. But
 * THREAD_TRACE_MARKER follows each event down every lane, so a lane's waves belong to the oldest event whose
 * THREAD_TRACE_MARKER has yet to come out of it. On a compute ring they belong to the latest event. */
#pragma once

#include "decode/token_fields.h"

#define NO_EVENT UINT32_MAX
#define EVENTS_IN_FLIGHT 4096

#define LAUNCH_ORDER_TOKEN_KINDS                                                                          \
    (TOKEN_KIND_BIT(TOKEN_REGISTER) | TOKEN_KIND_BIT(TOKEN_REGISTER_INIT) | TOKEN_KIND_BIT(TOKEN_EVENT) | \
     TOKEN_KIND_BIT(TOKEN_EVENT_SYNC) | TOKEN_KIND_BIT(TOKEN_LOST))

struct launch_order {
    enum gpu_generation generation;
    uint32_t latest[TOKEN_PIPES];
    uint32_t in_flight[EVENTS_IN_FLIGHT]; /* A ring. */
    uint64_t sent, passed[GRAPHICS_LANES];
    bool reports_events[GRAPHICS_LANES];
};

void launch_order_init(struct launch_order *order, enum gpu_generation generation);

/* At an event's marker. `event` is the caller's number for it, or NO_EVENT. */
void launch_order_begin_event(struct launch_order *order, uint8_t pipe, uint32_t event);
void launch_order_end_command_buffer(struct launch_order *order, uint8_t pipe);

/* Takes a token of LAUNCH_ORDER_TOKEN_KINDS. */
void launch_order_feed(struct launch_order *order, const struct token *token);

/* For a wave that starts now. */
uint32_t launch_order_event_of(const struct launch_order *order, struct wave_origin origin);
