#include "spm/samples.h"

#include "spm/formulas.h"

#include <stdlib.h>

/* So many samples stay in the CPU's cache while each instance takes its turn over them. */
#define TILE_SAMPLES 32
#define MAX_SERIES 128

struct tile {
    const uint16_t *samples[TILE_SAMPLES];
    uint32_t first, count;
    int64_t totals[SPM_MAX_EVENTS][TILE_SAMPLES];
};

/* A sum with its events looked up in the request. */
struct bound_sum {
    const struct spm_sum *sum;
    unsigned events[SPM_MAX_TERMS], event_count;
    int weights[SPM_MAX_TERMS];
    double *values;
};

struct decoder {
    struct capture_counters *counters;
    const struct spm_request *request;
    const struct spm_layout *layout;
    bool takes_largest[SPM_MAX_EVENTS];
    const struct spm_sum *derived_sums[MAX_SERIES], *part_sums[MAX_SERIES]; /* NULL for a ratio. */
    struct bound_sum sums[MAX_SERIES];
    unsigned sum_count;
    struct tile tile;
};

static uint32_t ring_capacity(const struct spm_layout *layout)
{
    return (layout->program.ring_bytes - COUNTER_LINE_BYTES) / spm_sample_bytes(layout);
}

static const uint16_t *sample_at(const struct spm_layout *layout, const void *ring, uint32_t index)
{
    return (const uint16_t *)((const char *)ring + COUNTER_LINE_BYTES + (size_t)index * spm_sample_bytes(layout));
}

static uint64_t timestamp_of(const uint16_t *sample)
{
    uint64_t timestamp;
    memcpy(&timestamp, sample, sizeof(timestamp));
    return timestamp;
}

bool spm_ring_has_wrapped(const struct spm_layout *layout, const void *ring)
{
    return timestamp_of(sample_at(layout, ring, ring_capacity(layout) - 1)) != 0;
}

/* Returns the number of whole samples, and where the one after the latest would go. */
static uint32_t find_samples(const struct spm_layout *layout, const void *ring, uint32_t *end)
{
    uint64_t pointer_bytes = (uint64_t)((const uint32_t *)ring)[0] * layout->pointer_unit_bytes;
    uint64_t whole = pointer_bytes / spm_sample_bytes(layout);
    uint32_t capacity = ring_capacity(layout);
    *end = whole % capacity;
    /* A sample that the stop cut short has spoilt the oldest. */
    return spm_ring_has_wrapped(layout, ring) ? capacity - (pointer_bytes % spm_sample_bytes(layout) != 0) : *end;
}

static bool add_part(struct decoder *decoder, struct counter_series *series, const struct spm_sum *sum)
{
    uint32_t part = 0;
    while (part < decoder->counters->parts.count && decoder->part_sums[part] != sum)
        part++;
    series->parts[series->part_count++] = part;
    decoder->part_sums[part] = sum;
    return part < decoder->counters->parts.count ||
           ARRAY_PUSH(&decoder->counters->parts, (struct counter_series){.title = sum->title, .unit = sum->unit});
}

static bool add_formula(struct decoder *decoder, const struct spm_formula *formula)
{
    struct counter_series series = {.title = formula->title,
                                    .description = formula->description,
                                    .group = formula->group,
                                    .unit = spm_formula_unit(formula)};
    bool is_ratio = series.unit == COUNTER_PERCENT;
    decoder->derived_sums[decoder->counters->derived.count] = is_ratio ? NULL : formula->sums[0];
    for (unsigned i = 0; is_ratio && i < COUNTER_MAX_PARTS && formula->sums[i]; i++)
        if (!add_part(decoder, &series, formula->sums[i]))
            return false;
    return ARRAY_PUSH(&decoder->counters->derived, series);
}

static bool list_series(struct decoder *decoder)
{
    const struct spm_request *request = decoder->request;
    for (size_t i = 0; i < spm_formula_count; i++)
        if ((request->formulas >> i & 1) && !add_formula(decoder, &spm_formulas[i]))
            return false;
    for (unsigned i = 0; i < request->event_count; i++) {
        const struct spm_event *event = request->events[i];
        const struct spm_column *column = &decoder->layout->columns[i];
        const struct spm_preset_event *preset = spm_preset_event_named(event->name);
        decoder->takes_largest[i] = preset && preset->takes_largest;
        struct counter_instance instance = {spm_block_of(event->block, request->family).file_id, 0, event->number,
                                            column->wide ? 4 : 2, NULL};
        for (; request->named[i] && instance.instance < column->place_count; instance.instance++)
            if (!ARRAY_PUSH(&decoder->counters->instances, instance))
                return false;
    }
    return true;
}

static uint64_t bytes_per_sample(const struct capture_counters *counters)
{
    /* Each of the file's two chunks has the timestamps. */
    uint64_t bytes = 2 * sizeof(uint64_t) + (counters->derived.count + counters->parts.count) * sizeof(double);
    ARRAY_FOR_EACH (instance, &counters->instances)
        bytes += instance->value_bytes;
    return bytes;
}

static bool allocate_series(struct decoder *decoder, struct counter_series *series, const struct spm_sum *sum)
{
    series->values = calloc(decoder->counters->sample_count, sizeof(double));
    if (sum) {
        struct bound_sum *bound = &decoder->sums[decoder->sum_count++];
        *bound = (struct bound_sum){.sum = sum, .values = series->values};
        for (const struct spm_term *term = sum->terms; term < sum->terms + SPM_MAX_TERMS && term->event; term++) {
            for (unsigned event = 0; event < decoder->request->event_count; event++) {
                if (strcmp(decoder->request->events[event]->name, term->event) == 0) {
                    bound->events[bound->event_count] = event;
                    bound->weights[bound->event_count++] = term->weight;
                }
            }
        }
    }
    return series->values != NULL;
}

static bool allocate_values(struct decoder *decoder)
{
    struct capture_counters *counters = decoder->counters;
    bool good = (counters->timestamps = calloc(counters->sample_count, sizeof(uint64_t)));
    for (size_t i = 0; good && i < counters->derived.count; i++)
        good = allocate_series(decoder, &counters->derived.items[i], decoder->derived_sums[i]);
    for (size_t i = 0; good && i < counters->parts.count; i++)
        good = allocate_series(decoder, &counters->parts.items[i], decoder->part_sums[i]);
    ARRAY_FOR_EACH (instance, &counters->instances)
        good = good && (instance->values = calloc(counters->sample_count, instance->value_bytes));
    return good;
}

static inline uint32_t value_at(const uint16_t *sample, struct spm_place place, bool wide)
{
    return wide ? sample[place.low] | (uint32_t)sample[place.high] << 16 : sample[place.low];
}

static void total_event(struct decoder *decoder, unsigned event)
{
    struct tile *tile = &decoder->tile;
    const struct spm_column *column = &decoder->layout->columns[event];
    const struct spm_place *places = decoder->layout->places.items + column->first_place;
    for (uint32_t i = 0; i < tile->count; i++) {
        int64_t sum = 0;
        uint32_t largest = 0;
        for (uint32_t instance = 0; instance < column->place_count; instance++) {
            uint32_t value = value_at(tile->samples[i], places[instance], column->wide);
            sum += value;
            largest = value > largest ? value : largest;
        }
        tile->totals[event][i] = decoder->takes_largest[event] ? largest : sum;
        if (column->can_clamp && largest == UINT16_MAX)
            decoder->counters->clamped_event = decoder->request->events[event]->name;
    }
}

static void copy_instance(const struct tile *tile, struct counter_instance *instance, struct spm_place place)
{
    for (uint32_t i = 0; i < tile->count; i++) {
        if (instance->value_bytes == 4)
            ((uint32_t *)instance->values)[tile->first + i] = value_at(tile->samples[i], place, true);
        else
            ((uint16_t *)instance->values)[tile->first + i] = value_at(tile->samples[i], place, false);
    }
}

static void add_up(const struct decoder *decoder, const struct bound_sum *bound)
{
    const struct tile *tile = &decoder->tile;
    for (uint32_t i = 0; i < tile->count; i++) {
        int64_t value = 0;
        for (unsigned term = 0; term < bound->event_count; term++)
            value += bound->weights[term] * tile->totals[bound->events[term]][i];
        /* A miss can be counted one sample later than its request. */
        value = value < 0 ? 0 : value;
        bound->values[tile->first + i] = (double)value / (bound->sum->per_simd ? decoder->layout->simd_count : 1);
    }
}

static void decode_tile(struct decoder *decoder)
{
    struct counter_instance *instance = decoder->counters->instances.items;
    for (unsigned event = 0; event < decoder->request->event_count; event++) {
        const struct spm_column *column = &decoder->layout->columns[event];
        total_event(decoder, event);
        for (uint32_t i = 0; decoder->request->named[event] && i < column->place_count; i++)
            copy_instance(&decoder->tile, instance++, decoder->layout->places.items[column->first_place + i]);
    }
    for (unsigned i = 0; i < decoder->sum_count; i++)
        add_up(decoder, &decoder->sums[i]);
}

static void take_ratios(struct capture_counters *counters)
{
    ARRAY_FOR_EACH (series, &counters->derived) {
        if (!series->part_count)
            continue;
        const double *whole = counters->parts.items[series->parts[0]].values;
        const double *share = counters->parts.items[series->parts[1]].values;
        for (uint32_t i = 0; i < counters->sample_count; i++)
            series->values[i] = whole[i] != 0 ? share[i] / whole[i] * 100 : 0;
    }
}

static bool decode(struct decoder *decoder, const void *ring, uint64_t most_bytes)
{
    struct capture_counters *counters = decoder->counters;
    if (!list_series(decoder))
        return false;
    uint32_t end, capacity = ring_capacity(decoder->layout), found = find_samples(decoder->layout, ring, &end);
    uint64_t most = most_bytes / bytes_per_sample(counters);
    counters->sample_count = found < most ? found : most;
    counters->lost_earliest = found > most || spm_ring_has_wrapped(decoder->layout, ring);
    if (counters->sample_count && !allocate_values(decoder))
        return false;

    struct tile *tile = &decoder->tile;
    uint32_t oldest = end + capacity - counters->sample_count;
    for (; tile->first < counters->sample_count; tile->first += tile->count) {
        uint32_t left = counters->sample_count - tile->first;
        tile->count = left < TILE_SAMPLES ? left : TILE_SAMPLES;
        for (uint32_t i = 0; i < tile->count; i++) {
            tile->samples[i] = sample_at(decoder->layout, ring, (oldest + tile->first + i) % capacity);
            counters->timestamps[tile->first + i] = timestamp_of(tile->samples[i]);
        }
        decode_tile(decoder);
    }
    take_ratios(counters);
    return true;
}

bool spm_decode(struct capture_counters *counters, const struct spm_request *request, const struct spm_layout *layout,
                const void *ring, uint64_t most_bytes)
{
    struct decoder *decoder = calloc(1, sizeof(*decoder));
    if (!decoder)
        return false;
    decoder->counters = counters;
    decoder->request = request;
    decoder->layout = layout;
    bool good = decode(decoder, ring, most_bytes);
    free(decoder);
    return good;
}
