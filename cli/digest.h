/* What stands out in a capture, for `sqtt info`. */
#pragma once

#include "analysis/model.h"

#define DIGEST_ROWS 10

/* The labels that have the same name and the same parents. */
struct label_total {
    char *path;
    uint64_t count;
    int64_t busy_ns;
};

/* The time between the first and the last work in which none ran. */
struct idle_time {
    uint64_t gaps;
    int64_t total_ns;
    struct span longest;
    uint32_t next_event; /* After the longest gap. NO_INDEX if the gaps are between command buffers. */
};

struct digest {
    struct label_total labels[DIGEST_ROWS]; /* These two have the costliest, in that order. */
    const struct model_event *events[DIGEST_ROWS];
    size_t label_count, event_count;
    const struct model_pipeline **pipelines; /* All of them, the costliest first. */
    struct idle_time idle;
    int64_t barrier_ns;
};

/* False when memory runs out. Call digest_finish either way. The digest points into the model. */
bool digest_init(struct digest *digest, const struct model *model);
void digest_finish(struct digest *digest);
