/* Reads and checks the chunks of the streaming counters. What it gives points into the chunk, and is not aligned. */
#pragma once

#include "common/array.h"

#include <string.h>

struct rgp_samples {
    uint32_t count, interval_clocks;
    const uint8_t *timestamps; /* NULL if the file has no such chunk. */
};

/* A derived counter, or a part of one. */
struct rgp_series {
    const char *name; /* Not terminated. */
    uint32_t name_bytes;
    uint32_t unit; /* enum counter_unit */
    const uint8_t *parts;
    uint32_t part_count;
    const uint8_t *values;
};

struct rgp_instance {
    uint32_t block, instance, event, value_bytes;
    const uint8_t *values;
};

struct rgp_counters {
    struct rgp_samples derived_samples, raw_samples;
    ARRAY(struct rgp_series) derived, parts;
    ARRAY(struct rgp_instance) instances;
};

/* Each takes a whole chunk, and returns NULL or what is wrong with it. */
const char *rgp_read_raw_counters(struct rgp_counters *counters, const uint8_t *chunk, size_t size_bytes);
const char *rgp_read_derived_counters(struct rgp_counters *counters, const uint8_t *chunk, size_t size_bytes);
void rgp_counters_finish(struct rgp_counters *counters);

static inline uint64_t rgp_number_at(const uint8_t *numbers, size_t index, size_t number_bytes)
{
    uint64_t number = 0;
    memcpy(&number, numbers + index * number_bytes, number_bytes);
    return number;
}

static inline double rgp_series_value(const struct rgp_series *series, size_t sample)
{
    double value;
    memcpy(&value, series->values + sample * sizeof(value), sizeof(value));
    return value;
}

static inline const struct rgp_series *rgp_series_part(const struct rgp_counters *counters,
                                                       const struct rgp_series *series, uint32_t index)
{
    return &counters->parts.items[rgp_number_at(series->parts, index, sizeof(uint32_t))];
}
