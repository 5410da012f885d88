/* Ties the trace's shader clocks to the model's time. */
#include "analysis/loader.h"
#include "common/clock.h"

#include <sys/param.h>

/* Outside these, the readings are of some other clock than they are taken for. */
#define LEAST_NS_PER_CLOCK 0.1
#define MOST_NS_PER_CLOCK 20
#define MOST_NS_FROM_THE_QUEUES 10e9

static void shift(struct model_clock *clock, double ns)
{
    ARRAY_FOR_EACH (point, &clock->points)
        point->ns += ns;
}

/* The hardware from GFX10 on, and ROCm's tools before that, put readings of the timestamp counter into the stream. They
 * follow the shader clock as its rate changes. */
static bool follow_readings(struct model_clock *clock, const struct annotations *annotations)
{
    if (annotations->readings.count < 2)
        return true;
    const struct clock_reading *first = annotations->readings.items, *last = first + annotations->readings.count - 1;
    double rate = (double)(last->gpu_ticks - first->gpu_ticks) * clock->ns_per_tick /
                  (double)(last->shader_clocks - first->shader_clocks);
    if (rate < LEAST_NS_PER_CLOCK || rate > MOST_NS_PER_CLOCK)
        return true;
    clock->ns_per_clock = rate;
    clock->has_shader_rate = true;
    ARRAY_FOR_EACH (reading, &annotations->readings) {
        double ns =
            (double)first->shader_clocks * rate + (double)(reading->gpu_ticks - first->gpu_ticks) * clock->ns_per_tick;
        if (!ARRAY_PUSH(&clock->points, (struct clock_point){reading->shader_clocks, ns}))
            return false;
    }
    return true;
}

static bool align_by_readings(struct model_clock *clock, const struct annotations *annotations)
{
    if (!clock->points.count || !clock->origin_ticks)
        return false;
    unsigned unknown_bits = 64 - annotations->reading_bits;
    int64_t ticks =
        (int64_t)((annotations->readings.items[0].gpu_ticks - clock->origin_ticks) << unknown_bits) >> unknown_bits;
    double ns = (double)ticks * clock->ns_per_tick;
    if (ns < -MOST_NS_FROM_THE_QUEUES || ns > MOST_NS_FROM_THE_QUEUES)
        return false;
    shift(clock, clock->origin_ns + ns - clock->points.items[0].ns);
    return true;
}

/* A command buffer's first marker follows its first timestamp, so the pair that is closest sets the offset. */
static bool align_by_command_buffers(struct model *model, const struct annotations *annotations)
{
    int64_t offset_ns = INT64_MIN;
    for (size_t i = 0; i < model->command_buffers.count; i++) {
        uint32_t item = model->command_buffers.items[i].item;
        int64_t begin_ns = item == NO_INDEX ? NO_TIME : model->queue_items.items[item].gpu.begin_ns;
        if (begin_ns != NO_TIME)
            offset_ns =
                MAX(offset_ns, begin_ns - model_time_of_clocks(model, annotations->command_buffers.items[i].begin));
    }
    if (offset_ns != INT64_MIN)
        shift(&model->clock, (double)offset_ns);
    return offset_ns != INT64_MIN;
}

bool load_trace_clock(struct loader *loader)
{
    struct model *model = loader->model;
    struct model_clock *clock = &model->clock;
    const struct annotations *annotations = &loader->annotations;
    uint64_t shader_hz = loader->input->file.asic.trace_shader_hz;
    clock->has_shader_rate = shader_hz != 0;
    clock->ns_per_clock = shader_hz ? (double)NS_PER_SECOND / (double)shader_hz : 1;
    if (!follow_readings(clock, annotations))
        return false;
    clock->trace_is_aligned = align_by_readings(clock, annotations);
    if (!clock->points.count && !ARRAY_PUSH(&clock->points, (struct clock_point){0, 0}))
        return false;
    clock->trace_is_aligned = clock->trace_is_aligned || align_by_command_buffers(model, annotations);

    if (!clock->trace_is_aligned && model->gpu.begin_ns != NO_TIME && model->events.count) {
        int64_t first_event_ns = model_time_of_clocks(model, annotations->marks.items[0].clocks.begin);
        shift(clock, (double)(model->gpu.begin_ns - first_event_ns));
    }
    return true;
}
