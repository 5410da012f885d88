#include "common/counters.h"

#include "common/settings.h"

#include <stdlib.h>

const char *counter_unit_name(enum counter_unit unit)
{
    return unit == COUNTER_PERCENT ? "%" : unit == COUNTER_CYCLES ? "cycles" : unit == COUNTER_BYTES ? "bytes" : "";
}

void capture_counters_finish(struct capture_counters *counters)
{
    ARRAY_FOR_EACH (series, &counters->derived)
        free(series->values);
    ARRAY_FOR_EACH (series, &counters->parts)
        free(series->values);
    ARRAY_FOR_EACH (instance, &counters->instances)
        free(instance->values);
    free(counters->derived.items);
    free(counters->parts.items);
    free(counters->instances.items);
    free(counters->events.items);
    free(counters->timestamps);
    *counters = (struct capture_counters){0};
}

void capture_counters_summarize(struct json_builder *json, json_object *trace, const struct capture_counters *counters)
{
    if (!counters)
        return;
    json_object *object = json_add_object(json, trace, "counters");
    json_add_number(json, object, "interval_clocks", counters->interval_clocks);
    json_object *events = json_add_array(json, object, "events");
    ARRAY_FOR_EACH (name, &counters->events)
        json_add_text(json, events, NULL, "%s", *name);
    if (!counters->ring_mib)
        return;

    json_add_number(json, object, "buffer_mib", counters->ring_mib);
    json_add_number(json, object, "samples", counters->sample_count);
    json_add_flag(json, object, "lost_earliest", counters->lost_earliest);
    json_object *notes = json_object_object_get(json->root, "notes");
    if (!counters->sample_count)
        json_add_text(json, notes, NULL, "The counters have no samples: the GPU wrote none while the trace ran.");
    if (counters->lost_earliest)
        json_add_text(json, notes, NULL,
                      "The counters have only their latest samples; raise " SETTING_PREFIX
                      "COUNTER_BUFFER_MIB or COUNTER_INTERVAL.");
    if (counters->clamped_event)
        json_add_text(json, notes, NULL,
                      "Some samples of %s stopped at 65535 and are too low; lower " SETTING_PREFIX
                      "COUNTER_INTERVAL, or ask for fewer events of its block.",
                      counters->clamped_event);
}
