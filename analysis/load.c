#include "analysis/counters.h"
#include "analysis/loader.h"
#include "gpu/chip.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* A device has a few queues in each of a few families. */
#define MOST_QUEUES 1024

static bool check_counts(const struct rgp_file *file, struct problem *problem)
{
    if (file->streams.count > RGP_MAX_ENGINES)
        return problem_set(problem, "it has %zu traces, and no chip has over %d shader engines", file->streams.count,
                           RGP_MAX_ENGINES);
    return file->queues.count <= MOST_QUEUES ||
           problem_set(problem, "it has %zu queues, and at most %d are read", file->queues.count, MOST_QUEUES);
}

static bool describe(struct model *model, const struct input *input)
{
    const char *first = input_summary_text(input, "/range/first"), *last = input_summary_text(input, "/range/last");
    bool several = strcmp(first, last) != 0;
    model->subject = !input->summary ? ""
                                     : model_text(model, "%s%s %s%s%s of %s", input_summary_text(input, "/range/unit"),
                                                  several ? "s" : "", first, several ? "-" : "", several ? last : "",
                                                  input_summary_text(input, "/program/name"));
    model->path = model_text(model, "%s", input->mapped.path);
    model->detail = model_text(model, "%s", input_summary_text(input, "/detail"));
    model->status = model_text(model, "%s", input_summary_text(input, "/status"));
    model->reason = model_text(model, "%s", input_summary_text(input, "/reason"));
    model->remedy = model_text(model, "%s", input_summary_text(input, "/remedy"));
    model->device =
        model_text(model, "%s", input->summary ? input_summary_text(input, "/device/name") : input->file.asic.name);
    model->driver = model_text(model, "%s", input_summary_text(input, "/device/driver"));
    model->generation = input->file.has_generation ? gpu_generation_name(input->file.generation) : "";
    model->totals.engines = input->file.streams.count;
    ARRAY_FOR_EACH (stream, &input->file.streams)
        model->totals.token_bytes += stream->size_bytes;
    const struct rgp_asic_info *asic = &input->file.asic;
    model->occupancy.wave_slots =
        model->totals.engines * asic->cus_per_engine * asic->simds_per_cu * asic->waves_per_simd;
    return model->subject && model->path && model->status && model->detail && model->reason && model->remedy &&
           model->device && model->driver;
}

static void find_end(struct model *model)
{
    int64_t end_ns = MAX(model->gpu.end_ns, 0);
    ARRAY_FOR_EACH (item, &model->queue_items)
        end_ns = MAX(end_ns, item->cpu_ns);
    ARRAY_FOR_EACH (command_buffer, &model->command_buffers)
        end_ns = MAX(end_ns, command_buffer->gpu.end_ns);
    ARRAY_FOR_EACH (label, &model->labels)
        end_ns = MAX(end_ns, label->gpu.end_ns);
    ARRAY_FOR_EACH (event, &model->events)
        end_ns = MAX(end_ns, event->gpu.end_ns);
    ARRAY_FOR_EACH (counter, &model->counters)
        ARRAY_FOR_EACH (sample, &counter->samples)
            end_ns = MAX(end_ns, sample->time_ns);
    const struct model_occupancy *occupancy = &model->occupancy;
    if (occupancy->waves[0].count)
        end_ns = MAX(end_ns, (int64_t)(occupancy->begin_ns + occupancy->step_ns * (double)occupancy->waves[0].count));
    model->end_ns = end_ns;
}

static bool load_tables(struct loader *loader)
{
    const struct input *input = loader->input;
    const unsigned tables = loader->request->tables;
    bool has_trace = input->file.streams.count && input->file.has_generation;
    /* GFX9's counters are tokens, on the trace's clock. */
    unsigned timed_by_trace =
        MODEL_EVENTS | MODEL_OCCUPANCY | MODEL_INSTRUCTIONS | (input->file.generation == GPU_GFX9 ? MODEL_COUNTERS : 0);
    bool needs_markers = loader->needs_markers = has_trace && (tables & timed_by_trace);
    bool needs_waves = needs_markers || (has_trace && (tables & MODEL_WAVES));
    loader->total_bytes = needs_waves ? loader->model->totals.token_bytes : 0;

    if (!load_queues(loader) || (needs_markers && (!load_annotations(loader) || !load_trace_clock(loader))))
        return false;
    if (!(input->code_files.count ? load_kernels(loader) : load_pipelines(loader)))
        return false;
    if ((tables & MODEL_INSTRUCTIONS) && !load_instructions(loader))
        return false;
    if ((needs_waves && !load_engines(loader)) || (needs_markers && !load_work_times(loader)))
        return false;
    if (!has_trace && (tables & MODEL_EVENTS) && !load_summary_labels(loader))
        return false;
    if ((tables & MODEL_COUNTERS) &&
        !counters_load(loader->model, input, tables & MODEL_COUNTER_PARTS, loader->problem))
        return false;
    return load_cautions(loader);
}

bool model_load(struct model *model, const struct input *input, const struct load_request *request,
                struct problem *problem)
{
    *model = (struct model){.gpu = UNTIMED};
    *problem = (struct problem){0};
    struct loader loader = {.model = model, .input = input, .request = request, .problem = problem};
    bool loaded = check_counts(&input->file, problem) && describe(model, input) && load_tables(&loader);
    if (loaded)
        find_end(model);
    else if (!problem_is_set(problem))
        problem_no_memory(problem);

    free(loader.path_nodes.items);
    code_map_finish(&loader.code);
    free(loader.annotations.marks.items);
    free(loader.annotations.labels.items);
    free(loader.annotations.command_buffers.items);
    free(loader.annotations.readings.items);
    return loaded;
}
