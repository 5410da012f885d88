/* What got slower or faster between two sets of captures. See docs/views.md. */
#pragma once

#include "views/name_tree.h"
#include "views/statistics.h"

#include <stdio.h>

enum side {
    SIDE_BEFORE,
    SIDE_AFTER,
    SIDE_COUNT
};

/* Each is also the index of the root of its rows, which for the frame is the row itself. */
enum row_kind {
    ROW_FRAME,
    ROW_LABEL,
    ROW_PIPELINE,
    ROW_KIND_COUNT
};

enum verdict {
    VERDICT_SLOWER,
    VERDICT_FASTER,
    VERDICT_UNSURE, /* Slower by more than the threshold, but not by more than noise could explain. */
    VERDICT_SAME,
    VERDICT_ADDED,
    VERDICT_REMOVED,
    VERDICT_COUNT
};

struct comparison_row {
    enum row_kind kind;
    enum verdict verdict;
    char *name;
    struct estimate times_ns[SIDE_COUNT]; /* Over the frames in which it ran. */
    double noise_ns;
};

struct comparison_side {
    const char *path;
    size_t captures, frames;
    ARRAY(struct frame_sample) samples;
};

struct comparison {
    struct comparison_side sides[SIDE_COUNT];
    double threshold; /* 0.05 for 5%. */
    bool is_simulated;
    struct problem obstacle; /* Why the rows cannot clear a build. */

    /* Set by comparison_judge. By kind, and then from the largest change to the smallest. */
    ARRAY(struct comparison_row) rows;
    size_t verdicts[VERDICT_COUNT];
    bool noise_is_measured;

    /* Private. */
    struct name_tree names;
    struct known_pipeline *pipelines;
    char device[256];
    bool is_traced, has_only_waves;
};

/* The paths must outlive the comparison. All three give false when memory runs out; call comparison_finish even so. */
bool comparison_init(struct comparison *comparison, const char *before, const char *after, double threshold);
bool comparison_add(struct comparison *comparison, enum side side, const struct model *model);
bool comparison_judge(struct comparison *comparison);
void comparison_finish(struct comparison *comparison);

static inline bool row_is_on_both_sides(const struct comparison_row *row)
{
    return row->verdict != VERDICT_ADDED && row->verdict != VERDICT_REMOVED;
}

static inline double row_change_ns(const struct comparison_row *row)
{
    return row->times_ns[SIDE_AFTER].median - row->times_ns[SIDE_BEFORE].median;
}

/* Without `all_rows`, the smallest changes of a long table are left out. */
void comparison_print_text(FILE *out, const struct comparison *comparison, bool all_rows);

/* False when memory runs out. */
bool comparison_print_json(FILE *out, const struct comparison *comparison);
