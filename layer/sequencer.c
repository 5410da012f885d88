#include "layer/sequencer.h"

#include "common/clock.h"
#include "common/log.h"
#include "layer/hotkey.h"
#include "layer/process.h"
#include "layer/recording.h"
#include "layer/timing.h"

/* Gives the worker time to allocate and the clocks time to settle. */
#define ARM_AHEAD 4

/* The worker may still be writing an earlier capture. No other frame will do, so the program waits, for this long. */
#define READY_TIMEOUT_NS (10 * NS_PER_SECOND)
#define CLOSE_TIMEOUT_NS (120 * NS_PER_SECOND)

static const struct range *next_range(const struct sequencer *sequencer, enum unit unit)
{
    const range_list *ranges = &process_get()->settings.ranges[unit];
    /* A device that cannot present has no frames, and must not hold the GPU for one. */
    if (sequencer->next_ranges[unit] == ranges->count || (unit == UNIT_FRAME && !sequencer->device->can.presents))
        return NULL;
    return &ranges->items[sequencer->next_ranges[unit]];
}

static bool arm(struct sequencer *sequencer)
{
    if (!sequencer->armed)
        sequencer->armed = recording_arm(sequencer->device, sequencer->counts[UNIT_FRAME]);
    return sequencer->armed != NULL;
}

static void begin(struct sequencer *sequencer, enum unit unit, struct range range, bool by_hotkey)
{
    sequencer->tracing = sequencer->armed;
    sequencer->armed = NULL;
    sequencer->tracing_unit = unit;
    sequencer->tracing_range = range;
    recording_begin(sequencer->tracing, unit, range, by_hotkey);
}

static void end(struct recording **recording, uint64_t last)
{
    if (*recording)
        recording_end(*recording, last);
    *recording = NULL;
}

static void skip(enum unit unit, struct range range, const char *reason)
{
    log_line(LOG_ERROR, "%s: skipped: %s", range_name(unit, range, false).text, reason);
    process_report(OUTCOME_FAILED);
}

static void begin_listed(struct sequencer *sequencer, enum unit unit, struct range range)
{
    sequencer->next_ranges[unit]++;
    if (sequencer->tracing)
        skip(unit, range, "another capture is under way");
    else if (!arm(sequencer))
        skip(unit, range, "out of memory");
    else if (!recording_wait_until_ready(sequencer->armed, READY_TIMEOUT_NS))
        skip(unit, range, "an earlier capture is still waiting for the GPU or the disk");
    else
        begin(sequencer, unit, range, false);
}

static void serve_hotkey(struct sequencer *sequencer)
{
    struct range coming = {sequencer->counts[UNIT_FRAME] + 1, sequencer->counts[UNIT_FRAME] + 1};
    sequencer->hotkey_waits = sequencer->hotkey_waits || hotkey_take();
    if (!sequencer->hotkey_waits || sequencer->tracing)
        return;
    if (!arm(sequencer)) {
        sequencer->hotkey_waits = false;
        skip(UNIT_FRAME, coming, "out of memory");
    } else if (recording_wait_until_ready(sequencer->armed, 0)) {
        sequencer->hotkey_waits = false;
        begin(sequencer, UNIT_FRAME, coming, true);
    }
}

static bool capture_is_near(const struct sequencer *sequencer)
{
    for (unsigned unit = 0; unit < UNIT_COUNT; unit++) {
        const struct range *range = next_range(sequencer, unit);
        if (range && range->first <= sequencer->counts[unit] + ARM_AHEAD)
            return true;
    }
    return sequencer->hotkey_waits;
}

static void choose_anchoring(struct sequencer *sequencer, bool near)
{
    bool wanted = sequencer->can_anchor && (near || sequencer->tracing || sequencer->always_armed);
    if (sequencer->wants_anchors != wanted)
        sequencer->wants_anchors = wanted;
}

void sequencer_init(struct sequencer *sequencer, struct device *device)
{
    const struct settings *settings = &process_get()->settings;
    *sequencer = (struct sequencer){
        .device = device,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .can_anchor = device->can.writes_anchors && device->tracer.tapped.file && settings->detail != DETAIL_TIMING,
        .always_armed = settings->always_armed,
    };
    worker_init(&sequencer->worker);
    /* The first frames are recorded before the first submit, which arms them. */
    choose_anchoring(sequencer, sequencer->can_anchor && capture_is_near(sequencer));
}

static void cross_boundary(struct sequencer *sequencer, enum unit unit)
{
    uint64_t count = sequencer->counts[unit];
    if (sequencer->tracing && sequencer->tracing_unit == unit && sequencer->tracing_range.last == count)
        end(&sequencer->tracing, count);
    const struct range *range = next_range(sequencer, unit);
    if (range && range->first == count + 1)
        begin_listed(sequencer, unit, *range);
    if (unit == UNIT_FRAME && count > 0)
        serve_hotkey(sequencer);
    /* Being armed holds the clocks, so it lasts no longer than needed. */
    bool near = capture_is_near(sequencer);
    if (near)
        arm(sequencer);
    else
        end(&sequencer->armed, 0);
    choose_anchoring(sequencer, near);
}

bool sequencer_enter(struct sequencer *sequencer, struct queue *queue, uint32_t command_buffers,
                     struct timed_call *call)
{
    if (!queue)
        return false;

    pthread_mutex_lock(&sequencer->lock);
    queue->command_buffers += command_buffers;
    /* The first boundary is here rather than at creation, so that a device that stays idle takes no trigger. */
    for (unsigned unit = 0; unit < UNIT_COUNT && !sequencer->started && !sequencer->closed; unit++)
        cross_boundary(sequencer, unit);
    sequencer->started = true;
    struct timing *timing = sequencer->tracing ? recording_timing(sequencer->tracing) : NULL;
    if (timing)
        timed_call_begin(call, timing, queue, sequencer->counts[UNIT_FRAME] + 1);
    pthread_mutex_unlock(&sequencer->lock);
    return timing != NULL;
}

void sequencer_count(struct sequencer *sequencer, enum unit unit)
{
    pthread_mutex_lock(&sequencer->lock);
    if (++sequencer->counts[unit] == 1 && unit == UNIT_FRAME)
        hotkey_check_window();
    if (!sequencer->closed)
        cross_boundary(sequencer, unit);
    pthread_mutex_unlock(&sequencer->lock);
}

void sequencer_give_up_gpu(struct sequencer *sequencer, const char *reason)
{
    pthread_mutex_lock(&sequencer->lock);
    if (sequencer->tracing && recording_has_trace(sequencer->tracing)) {
        skip(sequencer->tracing_unit, sequencer->tracing_range, reason);
        end(&sequencer->tracing, 0);
    }
    end(&sequencer->armed, 0);
    /* The worker takes its tasks in order, so it has ended those once a new recording is ready. */
    if (!sequencer->closed && sequencer->worker.started && arm(sequencer))
        recording_wait_until_ready(sequencer->armed, READY_TIMEOUT_NS);
    pthread_mutex_unlock(&sequencer->lock);
}

bool sequencer_close(struct sequencer *sequencer)
{
    /* A signal handler can call exit while its own thread holds the lock. */
    struct timespec deadline = clock_wall_deadline(2 * READY_TIMEOUT_NS);
    if (pthread_mutex_timedlock(&sequencer->lock, &deadline) != 0)
        return false;
    bool was_closed = sequencer->closed;
    sequencer->closed = true;
    process_note_progress(sequencer->counts);
    end(&sequencer->tracing, sequencer->counts[sequencer->tracing_unit]);
    end(&sequencer->armed, 0);
    pthread_mutex_unlock(&sequencer->lock);

    if (!was_closed) {
        sequencer->worker_ended = worker_stop(&sequencer->worker, CLOSE_TIMEOUT_NS);
        if (!sequencer->worker_ended)
            log_line(LOG_ERROR, "gave up waiting for a capture to be written");
    }
    return sequencer->worker_ended;
}
