/* Where labels begin and end in some commands, and which of their timestamps tells when. */
#pragma once

#include "common/capture.h"
#include "layer/label_queries.h"
#include "layer/labels.h"

/* In place of a timestamp: no work comes before the point, so it has the time at which the command buffer began. */
#define POINT_AT_START UINT32_MAX

struct label_point {
    enum label_step step;
    bool continued;      /* It opens a label of an earlier command buffer again. */
    uint32_t name;       /* An offset into `names`. */
    uint32_t timestamp;  /* Counted along `written`. */
    const char *untimed; /* Why it has no time, or NULL. */
};

/* A zeroed one is empty. */
struct label_log {
    ARRAY(struct label_point) points;
    text_buffer names;
    query_run_list written;
    uint32_t timestamp_count;
    bool lost_some; /* Memory ran out. */
};

void label_log_finish(struct label_log *log);

/* The point is at the start until it is told otherwise. NULL when memory runs out. */
struct label_point *label_log_add_point(struct label_log *log, enum label_step step, const char *text);

/* False when memory runs out. */
bool label_log_add_run(struct label_log *log, struct query_run run);

/* Opens the labels that are open on the queue. */
void label_log_open(struct label_log *log, const struct queue_labels *labels);

/* `not_at_start`, unless NULL, is why the points at the start of `other` have no time in `log`. */
void label_log_append(struct label_log *log, const struct label_log *other, const char *not_at_start);

/* One run of a command buffer, once the GPU is done with it. */
struct label_results {
    const uint64_t *timestamps;
    uint32_t valid_bits;
    const char *untimed; /* Why the command buffer itself has no times, or NULL. */
    bool first_of_queue;
};

/* Adds the labels of the capture's last event. False when memory runs out. */
bool label_log_read(const struct label_log *log, const struct label_results *results, struct capture *capture);

/* A counter of fewer than 64 bits can wrap during the capture. */
static inline uint64_t unwrap_ticks(uint64_t ticks, uint32_t valid_bits, uint64_t reference)
{
    unsigned unused_bits = 64 - valid_bits;
    return reference + (uint64_t)((int64_t)((ticks - reference) << unused_bits) >> unused_bits);
}
