#include "decode/launch_order.h"

void launch_order_init(struct launch_order *order, enum gpu_generation generation)
{
    *order = (struct launch_order){.generation = generation};
    for (unsigned pipe = 0; pipe < TOKEN_PIPES; pipe++)
        order->latest[pipe] = NO_EVENT;
}

void launch_order_begin_event(struct launch_order *order, uint8_t pipe, uint32_t event)
{
    /* A graphics wave does not tell which graphics pipe it came from. */
    order->latest[pipe < TOKEN_FIRST_COMPUTE_PIPE ? 0 : pipe] = event;
}

void launch_order_end_command_buffer(struct launch_order *order, uint8_t pipe)
{
    /* Later waves are unmarked work, such as another program's, unless only `latest` can place the stragglers. */
    if (pipe == 0 && order->sent)
        order->latest[0] = NO_EVENT;
}

void launch_order_feed(struct launch_order *order, const struct token *token)
{
    struct lane_event event;
    if (token->kind == TOKEN_LOST) {
        /* A lane that lost a marker would stay one event behind for good. */
        for (unsigned lane = 0; lane < GRAPHICS_LANES; lane++)
            order->passed[lane] = order->sent;
    } else if (token->kind == TOKEN_REGISTER || token->kind == TOKEN_REGISTER_INIT) {
        if (token_sends_marker_event(order->generation, token))
            order->in_flight[order->sent++ % EVENTS_IN_FLIGHT] = order->latest[0];
    } else if (token_lane_event(order->generation, token, &event)) {
        order->reports_events[event.lane] = true;
        order->passed[event.lane] += event.is_marker && order->passed[event.lane] < order->sent;
    }
}

uint32_t launch_order_event_of(const struct launch_order *order, struct wave_origin origin)
{
    uint64_t passed = order->passed[origin.lane], ahead = order->sent - passed;
    bool waits_in_lane = origin.pipe == 0 && order->reports_events[origin.lane] && ahead && ahead <= EVENTS_IN_FLIGHT;
    return waits_in_lane ? order->in_flight[passed % EVENTS_IN_FLIGHT] : order->latest[origin.pipe];
}
