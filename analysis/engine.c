#include "analysis/engine.h"

#include "analysis/annotations.h"

#include <stdlib.h>
#include <sys/param.h>

/* How many events in a row an engine may have lost, and still find its place again. */
#define LONGEST_LOSS 256

static void change_occupancy(struct engine *engine, const struct wave *wave, uint64_t time, int change)
{
    int64_t time_ns = model_time_of_clocks(engine->reader.loader->model, time + engine->clock_offset);
    occupancy_change(engine->occupancy, time_ns - engine->occupancy_begin_ns, wave->origin.stage, change);
}

static void join_event(struct engine *engine, struct wave *wave)
{
    const struct loader *loader = engine->reader.loader;
    const struct model *model = loader->model;
    wave->event = launch_order_event_of(&engine->order, wave->origin);
    uint32_t pipeline = wave->event == NO_EVENT ? NO_INDEX : model->events.items[wave->event].pipeline;
    if (engine->costs && wave->step_slot != NO_STEP_SLOT)
        cost_counter_begin_wave(engine->costs, wave->step_slot, wave->begin,
                                code_of_wave(&loader->code, model, wave->address, pipeline, wave->origin.stage));
    if (wave->event == NO_EVENT || engine->events[wave->event].waves++)
        return;
    struct event_work *work = &engine->events[wave->event];
    uint32_t shader = code_of_wave(&loader->code, model, wave->address, pipeline, wave->origin.stage).shader;
    work->pipeline = shader == NO_INDEX ? NO_INDEX : model->shaders.items[shader].pipeline;
    work->clocks.begin = work->clocks.end = wave->begin + engine->clock_offset;
}

static void wave_started(void *user, struct wave *wave)
{
    struct engine *engine = user;
    wave->event = NO_EVENT;
    wave->row = NO_INDEX;
    if (engine->reader.loader->request->tables & MODEL_WAVES) {
        struct model_wave row = {wave->begin, 0,          0,         engine->reader.stream->desc.engine,
                                 wave->cu,    wave->simd, wave->slot};
        if (ARRAY_PUSH(&engine->waves, row))
            wave->row = engine->waves.count - 1;
        else
            engine->ran_out_of_memory = true;
    }
    if (engine->events)
        join_event(engine, wave);
    if (engine->occupancy)
        change_occupancy(engine, wave, wave->begin, 1);
}

static void wave_ended(void *user, const struct wave *wave)
{
    struct engine *engine = user;
    if (wave->row != NO_INDEX) {
        engine->waves.items[wave->row].end = wave->end;
        engine->waves.items[wave->row].instructions = wave->instructions;
    }
    if (wave->event != NO_EVENT) {
        struct clock_span *clocks = &engine->events[wave->event].clocks;
        clocks->end = MAX(clocks->end, wave->end + engine->clock_offset);
    }
    if (engine->occupancy)
        change_occupancy(engine, wave, wave->end, -1);
}

static void wave_stepped(void *user, unsigned slot, const struct step *steps, size_t count)
{
    struct engine *engine = user;
    cost_counter_add(engine->costs, slot, steps, count, engine->wave_reader.steps.barrier_waits_are_silent);
}

/* Engines start at different moments and their clocks drift apart, but each marker reaches them all at once. */
static void begin_event(struct engine *engine, uint8_t pipe, uint64_t key, uint64_t time)
{
    const struct mark *marks = engine->reader.loader->annotations.marks.items;
    uint32_t event = engine->expected_on_pipe[pipe];
    for (unsigned lost = 0; event != NO_INDEX && marks[event].key != key; lost++)
        event = lost < LONGEST_LOSS ? marks[event].next_on_pipe : NO_INDEX;
    launch_order_begin_event(&engine->order, pipe, event == NO_INDEX ? NO_EVENT : event);
    if (event == NO_INDEX)
        return;
    engine->expected_on_pipe[pipe] = marks[event].next_on_pipe;
    engine->clock_offset = marks[event].clocks.begin - time;
}

static void follow_events(struct engine *engine, const struct token *token)
{
    const struct input *input = engine->reader.loader->input;
    struct marker marker;
    uint8_t pipe;
    if (TOKEN_KIND_BIT(token->kind) & LAUNCH_ORDER_TOKEN_KINDS)
        launch_order_feed(&engine->order, token);
    if (input->is_raw && !engine->has_event_markers && begins_unmarked_dispatch(input->file.generation, token, &pipe))
        begin_event(engine, pipe, 0, token->time);
    if (!(TOKEN_KIND_BIT(token->kind) & MARKER_TOKEN_KINDS) || !marker_reader_feed(&engine->markers, token, &marker))
        return;
    engine->has_event_markers |= marker.type == MARKER_EVENT;
    if (marker.type == MARKER_EVENT)
        begin_event(engine, marker.pipe, key_of_event(&marker), marker.time);
    else if (marker.type == MARKER_COMMAND_BUFFER_END)
        launch_order_end_command_buffer(&engine->order, marker.pipe);
}

void *engine_run(void *user)
{
    struct engine *engine = user;
    uint64_t event_kinds = engine->events ? MARKER_TOKEN_KINDS : 0;
    event_kinds |= engine->events ? LAUNCH_ORDER_TOKEN_KINDS : 0;
    engine->reader.tokens.wanted_kinds |= event_kinds;
    for (struct token token; !engine->ran_out_of_memory && stream_reader_next(&engine->reader, &token);) {
        if (TOKEN_KIND_BIT(token.kind) & event_kinds)
            follow_events(engine, &token);
        wave_reader_feed(&engine->wave_reader, &token);
        if (token.kind == TOKEN_UNKNOWN) {
            engine->first_unknown_offset = token.offset_nibbles / 2;
            engine->reader.tokens.wanted_kinds &= ~TOKEN_KIND_BIT(TOKEN_UNKNOWN);
        }
    }
    wave_reader_finish(&engine->wave_reader, engine->reader.tokens.time);
    engine->ran_out_of_memory |= engine->wave_reader.steps.ran_out_of_memory;
    return NULL;
}

struct engine *engine_create(struct loader *loader, const struct rgp_stream *stream)
{
    const struct model *model = loader->model;
    const unsigned tables = loader->request->tables;
    enum gpu_generation generation = loader->input->file.generation;
    bool times_steps = (tables & MODEL_INSTRUCTIONS) && !model->lacks_disassembler;
    struct engine *engine = calloc(1, sizeof(*engine));
    if (!engine)
        return NULL;
    stream_reader_init(&engine->reader, loader, stream,
                       WAVE_TOKEN_KINDS | TOKEN_KIND_BIT(TOKEN_UNKNOWN) |
                           (tables & MODEL_WAVES ? STEP_TOKEN_KINDS : 0) |
                           (times_steps ? STEP_TOKEN_KINDS | STEP_TIMING_TOKEN_KINDS : 0));
    wave_reader_init(&engine->wave_reader, generation, stream->desc.detailed_unit,
                     (struct wave_listener){engine, wave_started, wave_ended, times_steps ? wave_stepped : NULL});
    if (!loader->needs_markers)
        return engine;

    launch_order_init(&engine->order, generation);
    for (unsigned pipe = 0; pipe < TOKEN_PIPES; pipe++)
        engine->expected_on_pipe[pipe] = loader->annotations.first_on_pipe[pipe];
    engine->occupancy_begin_ns = model_time_of_clocks(model, loader->annotations.first_activity);
    engine->events = calloc(model->events.count + 1, sizeof(*engine->events));
    engine->occupancy = tables & MODEL_OCCUPANCY ? calloc(1, sizeof(*engine->occupancy)) : NULL;
    engine->costs = times_steps ? cost_counter_create(loader) : NULL;
    if (engine->events && (engine->occupancy || !(tables & MODEL_OCCUPANCY)) && (engine->costs || !times_steps))
        return engine;
    engine_destroy(engine);
    return NULL;
}

void engine_destroy(struct engine *engine)
{
    if (!engine)
        return;
    cost_counter_destroy(engine->costs);
    free(engine->occupancy);
    free(engine->events);
    free(engine->waves.items);
    free(engine);
}
