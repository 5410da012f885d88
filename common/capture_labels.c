#include "common/capture.h"

#include <inttypes.h>
#include <stdlib.h>

void capture_labels_finish(struct capture_labels *labels)
{
    free(labels->parts.items);
    free(labels->names.items);
}

void summary_add_label_notes(struct json_builder *json, json_object *notes, const struct capture *capture)
{
    const struct capture_labels *labels = &capture->labels;
    uint64_t untimed = 0;
    ARRAY_FOR_EACH (label, &labels->parts)
        untimed += label->untimed != NULL;
    if (untimed)
        json_add_text(json, notes, NULL, "Labels that have no GPU time: %" PRIu64 ". Each says why under `untimed`.",
                      untimed);
    if (labels->left_out)
        json_add_text(json, notes, NULL, "Labels that are left out after the first %d: %" PRIu64 ". Capture less.",
                      CAPTURE_LABELS_MAX, labels->left_out);
    if (capture->recorded_unarmed && !capture->trace.engine_count)
        json_add_text(json, notes, NULL,
                      "Command buffers that were recorded before labels were being timed: %" PRIu64 ". Any labels in "
                      "them are missing; set " SETTING_PREFIX "ALWAYS_ARMED=1 and DETAIL=timing.",
                      capture->recorded_unarmed);
}

void summary_add_labels(struct json_builder *json, const struct capture *capture)
{
    if (!capture->labels.parts.count)
        return;
    json_object *labels = json_add_array(json, json->root, "labels");
    ARRAY_FOR_EACH (source, &capture->labels.parts) {
        const struct capture_event *event = &capture->events.items[source->event];
        json_object *label = json_add_object(json, labels, NULL);
        json_add_text(json, label, "name", "%s", capture->labels.names.items + source->name);
        json_add_number(json, label, "queue", event->queue);
        json_add_number(json, label, "command_buffer_id", event->command_buffer_id);
        json_add_number(json, label, "frame", event->frame);
        json_add_number(json, label, "depth", source->depth);
        if (source->continued)
            json_add_flag(json, label, "continued", true);
        if (source->untimed) {
            json_add_text(json, label, "untimed", "%s", source->untimed);
            continue;
        }
        json_add_number(json, label, "begin_ticks", source->gpu_ticks[0]);
        json_add_number(json, label, "end_ticks", source->gpu_ticks[1]);
        json_add_number(json, label, "gpu_ns",
                        ticks_to_ns(source->gpu_ticks[1] - source->gpu_ticks[0], capture->device->timestamp_hz));
    }
}
