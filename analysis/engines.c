/* Decodes every engine, each on a thread of its own, and adds up what they found. */
#include "analysis/engine.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define LEAST_BYTES_FOR_A_THREAD (64 << 10) /* Less is read sooner than a thread starts. */

/* The loading thread takes the longest stream, so that it can show progress to the end. */
static void run_all(struct engine *const *engines, size_t count)
{
    size_t longest = 0;
    for (size_t i = 0; i < count; i++)
        if (engines[i]->reader.stream->size_bytes > engines[longest]->reader.stream->size_bytes)
            longest = i;
    pthread_t threads[RGP_MAX_ENGINES];
    bool has_thread[RGP_MAX_ENGINES];
    for (size_t i = 0; i < count; i++) {
        engines[i]->reader.shows_progress = i == longest;
        has_thread[i] = i != longest && engines[i]->reader.stream->size_bytes >= LEAST_BYTES_FOR_A_THREAD &&
                        pthread_create(&threads[i], NULL, engine_run, engines[i]) == 0;
    }
    for (size_t i = 0; i < count; i++)
        if (!has_thread[i])
            engine_run(engines[i]);
    for (size_t i = 0; i < count; i++)
        if (has_thread[i])
            pthread_join(threads[i], NULL);
}

static void add_counts(struct loader *loader, const struct engine *engine)
{
    const uint64_t *counts = engine->reader.tokens.counts;
    struct flaws *flaws = &loader->flaws;
    loader->model->totals.waves += counts[TOKEN_WAVE_START];
    loader->model->totals.lost_tokens += counts[TOKEN_LOST];
    if (counts[TOKEN_UNKNOWN] && !flaws->unknown_tokens)
        flaws->first_unknown_offset =
            engine->reader.stream->tokens - (const uint8_t *)loader->input->mapped.data + engine->first_unknown_offset;
    flaws->unknown_tokens += counts[TOKEN_UNKNOWN];
    flaws->ends_without_start += engine->wave_reader.ends_without_start;
    flaws->starts_without_end += engine->wave_reader.starts_without_end;
}

static void add_event_work(const struct loader *loader, const struct engine *engine)
{
    struct model *model = loader->model;
    for (size_t i = 0; engine->events && i < model->events.count; i++) {
        struct model_event *event = &model->events.items[i];
        const struct event_work *work = &engine->events[i];
        if (!work->waves)
            continue;
        event->begin_clocks = event->waves ? MIN(event->begin_clocks, work->clocks.begin) : work->clocks.begin;
        event->end_clocks = MAX(event->end_clocks, work->clocks.end);
        event->waves += work->waves;
        if (loader->input->code_files.count)
            event->pipeline = work->pipeline;
    }
}

static bool take_waves(struct model *model, struct engine *engine)
{
    if (!engine->waves.count)
        return true;
    if (!model->waves.items) {
        model->waves.items = engine->waves.items;
        model->waves.count = model->waves.capacity = engine->waves.count;
    } else if (ARRAY_RESERVE(&model->waves, engine->waves.count)) {
        memcpy(model->waves.items + model->waves.count, engine->waves.items,
               engine->waves.count * sizeof(struct model_wave));
        model->waves.count += engine->waves.count;
        free(engine->waves.items);
    } else {
        return false;
    }
    engine->waves.items = NULL;
    return true;
}

static bool add_up(struct loader *loader, struct engine *const *engines, size_t count)
{
    struct model *model = loader->model;
    for (size_t i = 0; i < count; i++) {
        if (engines[i]->ran_out_of_memory || !take_waves(model, engines[i]))
            return false;
        add_counts(loader, engines[i]);
        add_event_work(loader, engines[i]);
        if (engines[i]->costs)
            cost_counter_add_to_model(engines[i]->costs, model, &loader->flaws);
        if (i && engines[i]->occupancy)
            occupancy_merge(engines[0]->occupancy, engines[i]->occupancy);
    }
    return !engines[0]->occupancy ||
           occupancy_to_model(engines[0]->occupancy, engines[0]->occupancy_begin_ns, &model->occupancy);
}

bool load_engines(struct loader *loader)
{
    const struct rgp_file *file = &loader->input->file;
    struct engine *engines[RGP_MAX_ENGINES] = {NULL};
    bool is_done = true;
    for (size_t i = 0; i < file->streams.count && is_done; i++) {
        engines[i] = engine_create(loader, &file->streams.items[i]);
        is_done = engines[i] != NULL;
    }
    if (is_done && file->streams.count) {
        run_all(engines, file->streams.count);
        is_done = add_up(loader, engines, file->streams.count);
    }
    for (size_t i = 0; i < file->streams.count; i++)
        engine_destroy(engines[i]);
    return is_done;
}
