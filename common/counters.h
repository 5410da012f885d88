/* The streaming counters of one capture, decoded. Each `values` has one item for each timestamp. */
#pragma once

#include "common/array.h"
#include "common/json.h"

#define COUNTER_MAX_PARTS 3

/* Numbered as in an .rgp file. */
enum counter_unit {
    COUNTER_PERCENT = 1,
    COUNTER_CYCLES = 2,
    COUNTER_BYTES = 4,
    COUNTER_ITEMS = 5,
};

struct counter_series {
    const char *title, *description, *group; /* A part has only a title. */
    enum counter_unit unit;
    uint32_t parts[COUNTER_MAX_PARTS], part_count;
    double *values;
};

/* One event in one instance of its block. */
struct counter_instance {
    uint32_t block, instance, event;
    uint32_t value_bytes; /* 2 or 4. */
    void *values;
};

struct capture_counters {
    uint32_t interval_clocks;
    uint32_t ring_mib; /* 0 on GFX9, whose counters are tokens in the trace. */
    ARRAY(const char *) events;
    uint32_t sample_count;
    uint64_t *timestamps;                        /* GPU ticks, as in queue events. */
    ARRAY(struct counter_series) derived, parts; /* Those of one group are neighbours. */
    ARRAY(struct counter_instance) instances;    /* Of the events that were asked for by name. */
    bool lost_earliest;
    const char *clamped_event; /* One that reached the top of its 16 bits, or NULL. */
};

/* Empty for a plain count. */
const char *counter_unit_name(enum counter_unit unit);

void capture_counters_finish(struct capture_counters *counters);

/* Adds to a summary's `trace`, and to its notes. Takes NULL. */
void capture_counters_summarize(struct json_builder *json, json_object *trace, const struct capture_counters *counters);
