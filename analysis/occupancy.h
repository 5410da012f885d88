/* Adds up the time that one engine's waves ran, by stage, in a fixed number of steps that widen as the trace goes on.
 */
#pragma once

#include "analysis/model.h"

#define OCCUPANCY_STEPS 4096

/* Zeroed at first. Times count from the occupancy's beginning. */
struct occupancy {
    unsigned step_shift; /* A step is 1 << step_shift nanoseconds. */
    uint64_t now_ns;
    uint32_t running[STAGE_COUNT];
    double wave_ns[STAGE_COUNT][OCCUPANCY_STEPS];
};

/* A time before the last one counts as the last one. */
void occupancy_change(struct occupancy *occupancy, int64_t time_ns, enum hardware_stage stage, int change);

/* Changes `other` too. */
void occupancy_merge(struct occupancy *sum, struct occupancy *other);

bool occupancy_to_model(const struct occupancy *occupancy, int64_t begin_ns, struct model_occupancy *out);
