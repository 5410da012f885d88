#include "rgp/counter_reader.h"

#include "rgp/format.h"

#include <stdlib.h>

static const char too_short[] = "its counts need more bytes than it has";
static const char too_long[] = "its content ends before its size says";
static const char repeated[] = "it is the second of its type";
static const char no_memory[] = "out of memory";

struct cursor {
    const uint8_t *at, *end;
};

/* NULL if there are not so many bytes left. */
static const uint8_t *skip(struct cursor *cursor, uint64_t size_bytes)
{
    if (size_bytes > (uint64_t)(cursor->end - cursor->at))
        return NULL;
    cursor->at += size_bytes;
    return cursor->at - size_bytes;
}

static bool take(struct cursor *cursor, void *out, size_t size_bytes)
{
    const uint8_t *bytes = skip(cursor, size_bytes);
    if (bytes)
        memcpy(out, bytes, size_bytes);
    return bytes != NULL;
}

/* Goes from the end of what we know of a preamble, past the timestamps. */
static bool take_samples(struct cursor *cursor, const uint8_t *chunk, uint32_t preamble_bytes,
                         struct rgp_samples *samples)
{
    size_t known_bytes = cursor->at - chunk;
    return preamble_bytes >= known_bytes && skip(cursor, preamble_bytes - known_bytes) &&
           (samples->timestamps = skip(cursor, (uint64_t)samples->count * sizeof(uint64_t)));
}

static bool take_raw_preamble(struct cursor *cursor, struct rgp_spm *body, bool *is_version_1)
{
    struct rgp_chunk_header header;
    struct rgp_spm_1 old;
    if (!take(cursor, &header, sizeof(header)))
        return false;
    *is_version_1 = header.version_major < 2;
    if (!*is_version_1)
        return take(cursor, body, sizeof(*body)) && body->record_bytes >= sizeof(struct rgp_spm_record);
    if (!take(cursor, &old, sizeof(old)))
        return false;
    *body = (struct rgp_spm){0,
                             sizeof(header) + sizeof(old),
                             old.sample_count,
                             old.record_count,
                             sizeof(struct rgp_spm_record_1),
                             old.interval_clocks};
    return true;
}

static struct rgp_spm_record raw_record(const uint8_t *bytes, bool is_version_1)
{
    struct rgp_spm_record record;
    struct rgp_spm_record_1 old;
    if (!is_version_1)
        return *(struct rgp_spm_record *)memcpy(&record, bytes, sizeof(record));
    memcpy(&old, bytes, sizeof(old));
    return (struct rgp_spm_record){old.block, old.instance, old.event, old.offset, sizeof(uint16_t)};
}

const char *rgp_read_raw_counters(struct rgp_counters *counters, const uint8_t *chunk, size_t size_bytes)
{
    struct cursor cursor = {chunk, chunk + size_bytes};
    struct rgp_spm body;
    bool is_version_1;
    if (counters->raw_samples.timestamps)
        return repeated;
    if (!take_raw_preamble(&cursor, &body, &is_version_1))
        return too_short;
    counters->raw_samples = (struct rgp_samples){body.sample_count, body.interval_clocks, NULL};
    if (!take_samples(&cursor, chunk, body.preamble_bytes, &counters->raw_samples))
        return too_short;
    const uint8_t *records = skip(&cursor, (uint64_t)body.record_count * body.record_bytes);
    if (!records)
        return too_short;

    for (size_t i = 0; i < body.record_count; i++) {
        struct rgp_spm_record record = raw_record(records + i * body.record_bytes, is_version_1);
        if (record.value_bytes != sizeof(uint16_t) && record.value_bytes != sizeof(uint32_t))
            return "a counter's values have neither 16 nor 32 bits";
        if (record.offset != (size_t)(cursor.at - counters->raw_samples.timestamps))
            return "a counter's values do not follow those of the one before";
        struct rgp_instance instance = {record.block, record.instance, record.event, record.value_bytes,
                                        skip(&cursor, (uint64_t)body.sample_count * record.value_bytes)};
        if (!instance.values)
            return too_short;
        if (!ARRAY_PUSH(&counters->instances, instance))
            return no_memory;
    }
    return cursor.at == cursor.end ? NULL : too_long;
}

enum entry_kind {
    ENTRY_GROUP,
    ENTRY_COUNTER,
    ENTRY_PART,
};

/* A group has a count of members, a counter has that and a unit, and a part has only a unit. */
static const char *take_entry(struct cursor *cursor, enum entry_kind kind, uint32_t member_limit,
                              struct rgp_series *series)
{
    struct cursor inside = *cursor;
    const uint8_t *begin = cursor->at;
    struct rgp_derived_entry entry;
    *series = (struct rgp_series){0};
    if (!take(&inside, &entry, sizeof(entry)) || (kind != ENTRY_PART && !take(&inside, &series->part_count, 4)) ||
        (kind != ENTRY_GROUP && !take(&inside, &series->unit, 4)) || !skip(cursor, entry.size_bytes))
        return too_short;
    series->unit &= 0xff; /* A counter's is one byte, and padding. */

    inside = (struct cursor){begin, cursor->at};
    series->name_bytes = entry.name_bytes;
    if (entry.text_offset < sizeof(entry) || !skip(&inside, entry.text_offset) ||
        !(series->name = (const char *)skip(&inside, entry.name_bytes)) || !skip(&inside, entry.description_bytes) ||
        !(series->parts = skip(&inside, (uint64_t)series->part_count * sizeof(uint32_t))))
        return "an entry is too short for its texts and members";
    for (uint32_t i = 0; i < series->part_count; i++)
        if (rgp_number_at(series->parts, i, sizeof(uint32_t)) >= member_limit)
            return "an entry names a member that the chunk lacks";
    return NULL;
}

static const char *take_entries(struct cursor *cursor, const struct rgp_derived_spm *body,
                                struct rgp_counters *counters)
{
    const uint32_t counts[] = {body->group_count, body->counter_count, body->part_count};
    for (enum entry_kind kind = ENTRY_GROUP; kind <= ENTRY_PART; kind++) {
        for (uint32_t i = 0; i < counts[kind]; i++) {
            struct rgp_series series;
            const char *wrong = take_entry(cursor, kind, kind == ENTRY_PART ? 0 : counts[kind + 1], &series);
            if (wrong)
                return wrong;
            if ((kind == ENTRY_COUNTER && !ARRAY_PUSH(&counters->derived, series)) ||
                (kind == ENTRY_PART && !ARRAY_PUSH(&counters->parts, series)))
                return no_memory;
        }
    }
    return NULL;
}

const char *rgp_read_derived_counters(struct rgp_counters *counters, const uint8_t *chunk, size_t size_bytes)
{
    struct cursor cursor = {chunk, chunk + size_bytes};
    struct rgp_derived_spm body;
    if (counters->derived_samples.timestamps)
        return repeated;
    if (!skip(&cursor, sizeof(struct rgp_chunk_header)) || !take(&cursor, &body, sizeof(body)))
        return too_short;
    counters->derived_samples = (struct rgp_samples){body.sample_count, body.interval_clocks, NULL};
    if (!take_samples(&cursor, chunk, body.preamble_bytes, &counters->derived_samples))
        return too_short;
    const char *wrong = take_entries(&cursor, &body, counters);
    if (wrong)
        return wrong;

    uint64_t series_bytes = (uint64_t)body.sample_count * sizeof(double);
    ARRAY_FOR_EACH (series, &counters->derived)
        if (!(series->values = skip(&cursor, series_bytes)))
            return too_short;
    ARRAY_FOR_EACH (part, &counters->parts)
        if (!(part->values = skip(&cursor, series_bytes)))
            return too_short;
    return cursor.at == cursor.end ? NULL : too_long;
}

void rgp_counters_finish(struct rgp_counters *counters)
{
    free(counters->derived.items);
    free(counters->parts.items);
    free(counters->instances.items);
}
