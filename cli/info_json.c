#include "cli/info.h"

#include "common/summary.h"
#include "common/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void add_queues(struct json_builder *json, const struct rgp_file *file, const struct digest *digest)
{
    json_add_number(json, json->root, "gpu_ns", digest_nanoseconds(file, digest->gpu_ticks));
    json_add_number(json, json->root, "clock_calibrations", file->calibrations.count);
    json_object *queues = json_add_array(json, json->root, "queues");
    for (size_t i = 0; i < file->queues.count; i++) {
        json_object *queue =
            summary_add_queue(json, queues, file->queues.items[i].queue_type, digest->queues[i].counts);
        json_add_number(json, queue, "busy_ns", digest_nanoseconds(file, digest->queues[i].busy_ticks));
    }
}

static void add_trace(struct json_builder *json, const struct rgp_file *file, const struct digest *digest)
{
    json_object *trace = json_add_object(json, json->root, "trace");
    json_add_number(json, trace, "engines", file->streams.count);
    json_add_number(json, trace, "bytes", digest->token_bytes);
    json_add_number(json, trace, "waves", digest->waves);
    json_add_number(json, trace, "lost_data_tokens", digest->lost_tokens);
    json_add_number(json, trace, "command_buffers", digest->markers.command_buffers);
    json_add_number(json, trace, "pipeline_binds", digest->markers.binds);
    json_add_number(json, trace, "events", digest->markers.events);
    json_add_number(json, trace, "labels", digest->markers.labels);
    json_add_number(json, trace, "barriers", digest->markers.barriers);
    json_object *types = json_add_array(json, trace, "event_types");
    for (unsigned type = 0; type < DIGEST_EVENT_TYPES; type++) {
        if (!digest->markers.events_by_type[type])
            continue;
        json_object *entry = json_add_object(json, types, NULL);
        json_add_text(json, entry, "name", "%s", marker_event_name(type));
        json_add_number(json, entry, "count", digest->markers.events_by_type[type]);
    }
}

static void add_shader(struct json_builder *json, json_object *shaders, const struct rgp_shader *source)
{
    json_object *shader = json_add_object(json, shaders, NULL);
    json_add_text(json, shader, "api_stage", "%s", source->api_stage);
    json_add_text(json, shader, "hardware_stage", "%s", source->hardware_stage);
    json_add_number(json, shader, "code_bytes", source->size_bytes);
    json_add_number(json, shader, "vgprs", source->vgprs);
    json_add_number(json, shader, "sgprs", source->sgprs);
    json_add_number(json, shader, "lds_bytes", source->lds_bytes);
    json_add_number(json, shader, "scratch_bytes", source->scratch_bytes);
    json_add_number(json, shader, "wave_size", source->wave_size);
}

static void add_code(struct json_builder *json, const struct rgp_file *file, const struct digest *digest)
{
    json_add_number(json, json->root, "code_objects", file->code_objects.count);
    json_add_number(json, json->root, "loader_events", file->loader_events.count);
    json_add_number(json, json->root, "pso_correlations", file->correlations.count);
    json_object *pipelines = json_add_array(json, json->root, "pipelines");
    ARRAY_FOR_EACH (source, &digest->pipelines) {
        json_object *pipeline = json_add_object(json, pipelines, NULL);
        json_add_text(json, pipeline, "hash", "%016" PRIx64, source->hash);
        if (source->name[0])
            json_add_text(json, pipeline, "name", "%s", source->name);
        json_add_number(json, pipeline, "events", source->events);
        json_object *shaders = json_add_array(json, pipeline, "shaders");
        ARRAY_FOR_EACH (shader, &source->shaders)
            add_shader(json, shaders, *shader);
    }
}

bool info_print_json(const char *path, const struct input *input, const struct digest *digest)
{
    const struct rgp_file *file = &input->file;
    struct json_builder json;
    json_builder_init(&json);
    json_add_text(&json, json.root, "file", "%s", path);
    if (input->summary)
        json_add_text(&json, json.root, "status", "%s", input_summary_text(input, "/status"));
    json_add_text(&json, json.root, "device", "%s", file->asic.name);
    if (file->has_generation)
        json_add_text(&json, json.root, "generation", "%s", gpu_generation_name(file->generation));
    add_queues(&json, file, digest);
    add_trace(&json, file, digest);
    add_code(&json, file, digest);
    if (input->summary)
        json_add(&json, json.root, "summary", json_object_get(input->summary));

    const char *built = json_build_text(&json);
    char *text = built ? strdup(built) : NULL;
    json_builder_finish(&json);
    /* The summary's strings are as they were in its file. */
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));)
        puts(text_make_printable(line));
    bool printed = text != NULL;
    free(text);
    return printed;
}
