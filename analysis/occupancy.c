#include "analysis/occupancy.h"

#include <sys/param.h>

static void double_the_step(struct occupancy *occupancy)
{
    for (unsigned stage = 0; stage < STAGE_COUNT; stage++) {
        double *steps = occupancy->wave_ns[stage];
        for (size_t i = 0; i < OCCUPANCY_STEPS; i++)
            steps[i] = i < OCCUPANCY_STEPS / 2 ? steps[2 * i] + steps[2 * i + 1] : 0;
    }
    occupancy->step_shift++;
}

void occupancy_change(struct occupancy *occupancy, int64_t time_ns, enum hardware_stage stage, int change)
{
    uint64_t until_ns = MAX(time_ns, 0);
    while (until_ns >> occupancy->step_shift >= OCCUPANCY_STEPS)
        double_the_step(occupancy);
    while (occupancy->now_ns < until_ns) {
        uint64_t step = occupancy->now_ns >> occupancy->step_shift;
        uint64_t next_ns = MIN(until_ns, (step + 1) << occupancy->step_shift);
        for (unsigned each = 0; each < STAGE_COUNT; each++)
            occupancy->wave_ns[each][step] += (double)occupancy->running[each] * (double)(next_ns - occupancy->now_ns);
        occupancy->now_ns = next_ns;
    }
    occupancy->running[stage] += change;
}

void occupancy_merge(struct occupancy *sum, struct occupancy *other)
{
    while (sum->step_shift != other->step_shift)
        double_the_step(sum->step_shift < other->step_shift ? sum : other);
    for (unsigned stage = 0; stage < STAGE_COUNT; stage++)
        for (size_t i = 0; i < OCCUPANCY_STEPS; i++)
            sum->wave_ns[stage][i] += other->wave_ns[stage][i];
    sum->now_ns = MAX(sum->now_ns, other->now_ns);
}

bool occupancy_to_model(const struct occupancy *occupancy, int64_t begin_ns, struct model_occupancy *out)
{
    uint64_t step_ns = UINT64_C(1) << occupancy->step_shift;
    out->begin_ns = (double)begin_ns;
    out->step_ns = (double)step_ns;
    for (unsigned stage = 0; stage < STAGE_COUNT; stage++)
        for (size_t i = 0; i < howmany(occupancy->now_ns, step_ns); i++)
            if (!ARRAY_PUSH(&out->waves[stage], (float)(occupancy->wave_ns[stage][i] / out->step_ns)))
                return false;
    return true;
}
