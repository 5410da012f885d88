/* Decodes one engine's stream. Engines run side by side: each reads the model, and writes only to itself. */
#pragma once

#include "analysis/costs.h"
#include "analysis/occupancy.h"
#include "analysis/stream.h"
#include "decode/launch_order.h"
#include "decode/markers.h"
#include "decode/waves.h"

/* One engine's share of an event. */
struct event_work {
    struct clock_span clocks; /* On the clock of the annotations. */
    uint32_t waves;
    uint32_t pipeline; /* That of its waves' code: a raw stream's binds name no code. */
};

struct engine {
    struct stream_reader reader;
    bool ran_out_of_memory;
    uint64_t first_unknown_offset;

    /* Each of these four is filled only if its table is asked for. */
    ARRAY(struct model_wave) waves;
    struct event_work *events;
    struct occupancy *occupancy;
    struct cost_counter *costs;

    uint32_t expected_on_pipe[TOKEN_PIPES];
    bool has_event_markers;
    uint64_t clock_offset; /* To the clock of the annotations, as of the latest event. It wraps. */
    int64_t occupancy_begin_ns;
    struct marker_reader markers;
    struct launch_order order;
    struct wave_reader wave_reader;
};

/* NULL when memory runs out. */
struct engine *engine_create(struct loader *loader, const struct rgp_stream *stream);
void engine_destroy(struct engine *engine);

/* `user` is the engine, as for a thread's function. */
void *engine_run(void *user);
