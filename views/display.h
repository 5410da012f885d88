/* What the page and the Perfetto trace show alike. */
#pragma once

#include "analysis/model.h"

#include <string.h>

static inline const char *occupancy_title(enum hardware_stage stage)
{
    /* From GFX10 on, vertex and mesh shaders mostly run in the geometry stage. */
    static const char *const titles[STAGE_COUNT] = {"Hull (HS)", "Geometry (GS)", "Vertex (VS)", "Pixel (PS)",
                                                    "Compute (CS)"};
    return titles[stage];
}

static inline const char *queue_item_title(enum queue_event_type type)
{
    static const char *const titles[QUEUE_EVENT_TYPE_COUNT] = {"Command buffer", "Signal", "Wait", "Present"};
    return titles[type];
}

static inline const char *capture_title(const struct model *model)
{
    return *model->subject ? model->subject : basename(model->path);
}

static inline bool stage_has_waves(const struct model *model, enum hardware_stage stage)
{
    ARRAY_FOR_EACH (waves, &model->occupancy.waves[stage])
        if (*waves > 0)
            return true;
    return false;
}

/* The first sample's interval is taken to be as long as the second's. */
static inline int64_t counter_begin_ns(const struct model_counter *counter)
{
    const struct model_sample *samples = counter->samples.items;
    int64_t begin_ns = counter->samples.count > 1 ? 2 * samples[0].time_ns - samples[1].time_ns : 0;
    return begin_ns > 0 ? begin_ns : 0;
}
