#include "cli/digest.h"

#include "common/clock.h"
#include "common/text.h"

#include <stdlib.h>
#include <string.h>

static void add_up_queues(struct digest *digest, const struct rgp_file *file)
{
    uint64_t first = UINT64_MAX, last = 0;
    ARRAY_FOR_EACH (event, &file->queue_events) {
        struct queue_digest *queue = &digest->queues[event->queue];
        queue->counts[event->type]++;
        uint64_t begin = event->gpu_ticks[0], end = event->gpu_ticks[1] > begin ? event->gpu_ticks[1] : begin;
        if (!begin)
            continue;
        /* A queue's command buffers overlap, and the overlap counts once. */
        uint64_t from = begin > queue->busy_until ? begin : queue->busy_until;
        queue->busy_ticks += end > from ? end - from : 0;
        queue->busy_until = end > begin && end > queue->busy_until ? end : queue->busy_until;
        first = begin < first ? begin : first;
        last = end > last ? end : last;
    }
    digest->gpu_ticks = last > first ? last - first : 0;
}

static int by_hash(const void *a, const void *b)
{
    return compare_numbers(((const struct pipeline_digest *)a)->hash, ((const struct pipeline_digest *)b)->hash);
}

static int by_events(const void *first, const void *second)
{
    const struct pipeline_digest *a = first, *b = second;
    return a->events != b->events ? compare_numbers(b->events, a->events) : by_hash(a, b);
}

static struct pipeline_digest *find_pipeline(const struct digest *digest, uint64_t hash)
{
    struct pipeline_digest key = {.hash = hash};
    return digest->pipelines.count
               ? bsearch(&key, digest->pipelines.items, digest->pipelines.count, sizeof(key), by_hash)
               : NULL;
}

/* A pipeline that was loaded in two layouts has each shader twice. */
static bool add_shader(struct pipeline_digest *pipeline, const struct rgp_shader *shader)
{
    ARRAY_FOR_EACH (known, &pipeline->shaders)
        if (strcmp((*known)->hardware_stage, shader->hardware_stage) == 0 && (*known)->size_bytes == shader->size_bytes)
            return true;
    return ARRAY_PUSH(&pipeline->shaders, shader);
}

static bool list_pipelines(struct digest *digest, const struct rgp_file *file)
{
    ARRAY_FOR_EACH (correlation, &file->correlations) {
        struct pipeline_digest pipeline = {.hash = correlation->api_hash};
        memcpy(pipeline.name, correlation->name, sizeof(pipeline.name) - 1);
        text_make_printable(pipeline.name);
        if (!ARRAY_PUSH(&digest->pipelines, pipeline))
            return false;
    }
    ARRAY_SORT_UNIQUE(&digest->pipelines, by_hash);

    ARRAY_FOR_EACH (correlation, &file->correlations)
        ARRAY_FOR_EACH (shader, &rgp_find_code_object(file, correlation->code_object_hash[0])->shaders)
            if (!add_shader(find_pipeline(digest, correlation->api_hash), shader))
                return false;
    return true;
}

static void add_marker(struct digest *digest, const struct marker *marker, struct pipeline_digest *bound[2])
{
    if (marker->type == MARKER_COMMAND_BUFFER_START) {
        digest->markers.command_buffers++;
        bound[0] = bound[1] = NULL;
    } else if (marker->type == MARKER_BIND_PIPELINE) {
        digest->markers.binds++;
        bound[FIELD_OF(MARKER_BIND_COMPUTE, marker->words[0])] = find_pipeline(digest, marker_bound_hash(marker));
    } else if (marker->type == MARKER_USER_EVENT) {
        digest->markers.labels += FIELD_OF(MARKER_USER_EVENT_TYPE, marker->words[0]) != USER_EVENT_POP;
    } else if (marker->type == MARKER_BARRIER_START) {
        digest->markers.barriers++;
    } else if (marker->type == MARKER_EVENT) {
        uint32_t type = FIELD_OF(MARKER_EVENT_TYPE, marker->words[0]);
        digest->markers.events++;
        digest->markers.events_by_type[type < DIGEST_EVENT_TYPES ? type : DIGEST_EVENT_TYPES - 1]++;
        if (bound[marker_event_is_compute(marker)])
            bound[marker_event_is_compute(marker)]->events++;
    }
}

/* Every engine gets every marker, so they are taken from one. */
static void add_up_stream(struct digest *digest, enum gpu_generation generation, const struct rgp_stream *stream)
{
    struct token_reader tokens;
    token_reader_init(&tokens, generation, stream->tokens, stream->size_bytes);
    tokens.wanted_kinds =
        digest->markers.events || digest->markers.command_buffers ? 0 : TOKEN_KIND_BIT(TOKEN_USERDATA);
    struct marker_reader markers = {0};
    struct pipeline_digest *bound[TOKEN_PIPES][2] = {{NULL}};
    struct marker marker;
    for (struct token token; token_reader_next(&tokens, &token);)
        if (marker_reader_feed(&markers, &token, &marker))
            add_marker(digest, &marker, bound[marker.pipe]);
    digest->waves += tokens.counts[TOKEN_WAVE_START];
    digest->lost_tokens += tokens.counts[TOKEN_LOST];
}

bool digest_init(struct digest *digest, const struct rgp_file *file)
{
    *digest = (struct digest){.queues = calloc(file->queues.count + 1, sizeof(struct queue_digest))};
    if (!digest->queues || !list_pipelines(digest, file))
        return false;
    add_up_queues(digest, file);
    ARRAY_FOR_EACH (stream, &file->streams) {
        digest->token_bytes += stream->size_bytes;
        if (file->has_generation)
            add_up_stream(digest, file->generation, stream);
    }
    ARRAY_SORT_UNIQUE(&digest->pipelines, by_events);
    return true;
}

void digest_finish(struct digest *digest)
{
    ARRAY_FOR_EACH (pipeline, &digest->pipelines)
        free(pipeline->shaders.items);
    free(digest->pipelines.items);
    free(digest->queues);
}

uint64_t digest_nanoseconds(const struct rgp_file *file, uint64_t gpu_ticks)
{
    double ns = file->asic.timestamp_hz ? (double)gpu_ticks * NS_PER_SECOND / (double)file->asic.timestamp_hz : 0;
    return ns < 0x1p64 ? (uint64_t)ns : UINT64_MAX;
}
