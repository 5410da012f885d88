/* The labels of a capture that has no trace, from the timestamps in its summary. */
#include "analysis/loader.h"

#include <sys/param.h>

static uint64_t number_of(json_object *object, const char *key)
{
    return json_object_get_uint64(json_object_object_get(object, key));
}

static bool add_label(struct model *model, json_object *entry)
{
    struct model_label label = {
        .name = model_text(model, "%s", json_object_get_string(json_object_object_get(entry, "name")) ?: ""),
        .parent = model->labels.count ? model->labels.count - 1 : NO_INDEX,
        .queue = number_of(entry, "queue"),
        .frame = frame_of_number(model, number_of(entry, "frame")),
        .gpu = UNTIMED,
    };
    label.queue = label.queue < model->queues.count ? label.queue : queue_of_type(model, QUEUE_OTHER);
    label.frame = label.frame == NO_INDEX ? 0 : label.frame;
    uint64_t depth = MIN(number_of(entry, "depth"), DEEPEST_LABEL - 1);
    while (label.parent != NO_INDEX && model->labels.items[label.parent].depth >= depth)
        label.parent = model->labels.items[label.parent].parent;
    label.depth = label.parent == NO_INDEX ? 0 : model->labels.items[label.parent].depth + 1;

    uint64_t begin_ticks = number_of(entry, "begin_ticks");
    if (begin_ticks) {
        label.gpu.begin_ns = model_time_of_ticks(model, begin_ticks);
        label.gpu.end_ns = MAX(label.gpu.begin_ns, model_time_of_ticks(model, number_of(entry, "end_ticks")));
    }
    return label.name && label.queue != NO_INDEX && ARRAY_PUSH(&model->labels, label);
}

bool load_summary_labels(struct loader *loader)
{
    struct model *model = loader->model;
    json_object *entries = json_object_object_get(loader->input->summary, "labels");
    if (!json_object_is_type(entries, json_type_array))
        return true;
    for (size_t i = 0; i < json_object_array_length(entries); i++)
        if (!add_label(model, json_object_array_get_idx(entries, i)))
            return false;
    for (size_t i = model->labels.count; i--;) {
        const struct model_label *label = &model->labels.items[i];
        if (label->parent != NO_INDEX && model->labels.items[label->parent].gpu.begin_ns != NO_TIME)
            span_include(&model->labels.items[label->parent].gpu, label->gpu);
    }
    return true;
}
