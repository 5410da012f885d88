#include "layer/sequencer.h"

#include "common/clock.h"
#include "common/log.h"
#include "layer/hotkey.h"
#include "layer/process.h"
#include "layer/quit.h"
#include "layer/requests.h"
#include "layer/search.h"
#include "layer/timing.h"

#include <stdatomic.h>
#include <sys/param.h>

/* Gives the worker time to allocate and the clocks time to settle. */
#define ARM_AHEAD 4

/* Four short frames are too little for that, and the program would wait. */
#define PREPARING_NS (NS_PER_SECOND / 10)
#define MOST_FRAMES_AHEAD 64

/* The worker may still be writing an earlier capture. No other frame will do, so the program waits, for this long. */
#define READY_TIMEOUT_NS (10 * NS_PER_SECOND)
#define CLOSE_TIMEOUT_NS (120 * NS_PER_SECOND)

#define UNDER_WAY "another capture is under way"
#define STILL_WAITING "an earlier capture is still waiting for the GPU or the disk"

static uint64_t count_of(const struct sequencer *sequencer, enum unit unit)
{
    return sequencer->tallies[unit].count;
}

static bool traces_submits(const struct sequencer *sequencer)
{
    return sequencer->tracing && sequencer->subject.unit == UNIT_SUBMIT;
}

/* No listed submit can be among them, so they need no boundaries. */
static void count_quiet_submits(struct sequencer *sequencer)
{
    if (!sequencer->quiet_submits || traces_submits(sequencer))
        return;
    sequencer->tallies[UNIT_SUBMIT].count += atomic_exchange(&sequencer->quiet_submits, 0);
    sequencer->tallies[UNIT_SUBMIT].began_ns = 0;
}

static void lock(struct sequencer *sequencer)
{
    pthread_mutex_lock(&sequencer->lock);
    count_quiet_submits(sequencer);
}

static const struct range *next_range(const struct sequencer *sequencer, enum unit unit)
{
    const range_list *ranges = &sequencer->settings->ranges[unit];
    size_t next = sequencer->tallies[unit].next_range;
    return next < ranges->count ? &ranges->items[next] : NULL;
}

static struct subject coming(const struct sequencer *sequencer, enum cause cause, enum unit unit, uint64_t count)
{
    uint64_t first = count_of(sequencer, unit) + 1;
    return (struct subject){.cause = cause, .unit = unit, .range = {first, first + count - 1}};
}

/* Of the next capture, at the recent pace. It sizes the counters' ring. */
static uint64_t expected_ns(const struct sequencer *sequencer)
{
    uint64_t longest_ns = sequencer->settings->slower_than_ns;
    for (unsigned unit = 0; unit < UNIT_COUNT; unit++) {
        const struct untraced_times *recent = &sequencer->tallies[unit].untraced;
        uint64_t known = MIN(recent->count, ARRAY_LENGTH(recent->ns)), mean_ns = 0, count = 1;
        for (uint64_t i = 0; i < known; i++)
            mean_ns += recent->ns[i] / known;
        const struct range *range = next_range(sequencer, unit);
        if (range && range->first <= count_of(sequencer, unit) + MOST_FRAMES_AHEAD)
            count = range->last - range->first + 1;
        if (sequencer->waiting && sequencer->waiting->unit == unit)
            count = MAX(count, sequencer->waiting->count);
        longest_ns = MAX(longest_ns, MIN(mean_ns, NS_PER_SECOND) * MIN(count, UINT32_MAX));
    }
    return longest_ns;
}

static bool arm(struct sequencer *sequencer)
{
    if (sequencer->armed)
        return true;
    sequencer->device->tracer.expected_ns = expected_ns(sequencer);
    sequencer->armed = recording_arm(sequencer->device, count_of(sequencer, UNIT_FRAME));
    return sequencer->armed != NULL;
}

static void discard(struct recording **recording)
{
    if (*recording)
        recording_discard(*recording);
    *recording = NULL;
}

static void end(struct sequencer *sequencer)
{
    if (sequencer->tracing)
        recording_end(sequencer->tracing, count_of(sequencer, sequencer->subject.unit));
    sequencer->tracing = NULL;
}

static void skip(struct sequencer *sequencer, const struct subject *subject, const char *reason)
{
    sequencer->served_some = true;
    log_line(LOG_ERROR, "%s: skipped: %s", range_name(subject->unit, subject->range, false).text, reason);
    process_report(OUTCOME_FAILED);
    if (!subject->request)
        return;
    struct problem problem;
    problem_set(&problem, "skipped: %s", reason);
    request_answer(subject->request, OUTCOME_FAILED, NULL, &problem);
}

/* A frame that is only being watched gives way to any other capture. */
static bool is_busy(const struct sequencer *sequencer)
{
    return sequencer->tracing && sequencer->subject.cause != CAUSE_SLOWNESS;
}

/* Takes the place of whatever is tracing. Gives the reason if it cannot, and NULL otherwise. */
static const char *begin(struct sequencer *sequencer, struct subject subject)
{
    if (!arm(sequencer))
        return "out of memory";
    /* A disk that hangs must not cost the program a wait for each capture. */
    sequencer->worker_lags =
        !recording_wait_until_ready(sequencer->armed, sequencer->worker_lags ? 0 : READY_TIMEOUT_NS);
    if (sequencer->worker_lags)
        return STILL_WAITING;
    discard(&sequencer->tracing);
    sequencer->is_quiet = false;
    sequencer->tracing = sequencer->armed;
    sequencer->armed = NULL;
    sequencer->subject = subject;
    sequencer->served_some |= subject.cause != CAUSE_SLOWNESS;
    for (unsigned unit = 0; unit < UNIT_COUNT; unit++)
        sequencer->tallies[unit].began_ns = 0;
    recording_begin(sequencer->tracing, subject, &sequencer->tallies[subject.unit].untraced);
    return NULL;
}

static bool begin_or_skip(struct sequencer *sequencer, struct subject subject)
{
    const char *reason = is_busy(sequencer) ? UNDER_WAY : begin(sequencer, subject);
    if (reason)
        skip(sequencer, &subject, reason);
    return !reason;
}

static void serve_list(struct sequencer *sequencer, enum unit unit)
{
    const struct range *range;
    while ((range = next_range(sequencer, unit)) && range->first <= count_of(sequencer, unit) + 1) {
        struct subject subject = {.cause = CAUSE_LIST, .unit = unit, .range = *range};
        sequencer->tallies[unit].next_range++;
        if (range->first > count_of(sequencer, unit))
            begin_or_skip(sequencer, subject);
        else
            skip(sequencer, &subject,
                 "it was over before the program showed that it has frames; begin it with AmdFrameBegin");
    }
}

static void begin_requested(struct sequencer *sequencer, struct request *request)
{
    struct subject subject = coming(sequencer, CAUSE_REQUEST, request->unit, request->count);
    subject.request = request;
    begin_or_skip(sequencer, subject);
}

static void serve_requests(struct sequencer *sequencer, enum unit unit)
{
    struct request *request;
    while ((request = request_take(sequencer->device, unit))) {
        if (request->is_exact)
            begin_requested(sequencer, request);
        else
            sequencer->waiting = request;
    }
    /* Any frame will do, so the program need not wait. */
    if (unit != UNIT_FRAME || !sequencer->waiting || is_busy(sequencer) ||
        (arm(sequencer) && !recording_wait_until_ready(sequencer->armed, 0)))
        return;
    begin_requested(sequencer, sequencer->waiting);
    sequencer->waiting = NULL;
}

static bool watches_frames(const struct sequencer *sequencer)
{
    return sequencer->settings->slower_than_ns && sequencer->has_frames && search_goes_on();
}

static void watch_frame(struct sequencer *sequencer)
{
    struct subject subject = coming(sequencer, CAUSE_SLOWNESS, UNIT_FRAME, 1);
    const char *reason = begin(sequencer, subject);
    if ((reason != NULL) == sequencer->watch_has_lapsed)
        return;
    sequencer->watch_has_lapsed = reason;
    struct range_name name = range_name(UNIT_FRAME, subject.range, false);
    if (reason) {
        log_line(LOG_ERROR, "%s and those after it: skipped, however slow: %s", name.text, reason);
        process_report(OUTCOME_FAILED);
    } else {
        log_line(LOG_WARNING, "%s: watching for slow frames again", name.text);
    }
}

static bool list_is_near(const struct sequencer *sequencer, enum unit unit)
{
    const struct range *range = next_range(sequencer, unit);
    return range && range->first <= count_of(sequencer, unit) + ARM_AHEAD;
}

/* Once true it stays so for that item, so that uneven frames do not arm and disarm in turn. */
static bool frame_comes_soon(struct sequencer *sequencer)
{
    const struct range *range = next_range(sequencer, UNIT_FRAME);
    const struct tally *tally = &sequencer->tallies[UNIT_FRAME];
    if (!range || range->first > tally->count + MOST_FRAMES_AHEAD || !tally->untraced.count)
        return false;
    uint64_t latest_ns = tally->untraced.ns[(tally->untraced.count - 1) % ARRAY_LENGTH(tally->untraced.ns)];
    if (range->first <= tally->count + PREPARING_NS / (latest_ns + 1))
        sequencer->frame_armed_early = range->first;
    return sequencer->frame_armed_early == range->first;
}

/* Says whether a capture is near, and has the recordings that begin from now on made fit for it. */
static bool look_ahead(struct sequencer *sequencer)
{
    bool seeks_label = sequencer->settings->label[0] && search_goes_on();
    bool frame_is_near = list_is_near(sequencer, UNIT_FRAME);
    /* A device that has shown no sign of frames must not hold the GPU for one. */
    bool near = (frame_is_near && sequencer->has_frames) || list_is_near(sequencer, UNIT_SUBMIT) ||
                sequencer->waiting || seeks_label || (watches_frames(sequencer) && count_of(sequencer, UNIT_FRAME) > 0);
    bool follows =
        near || frame_is_near || watches_frames(sequencer) || sequencer->tracing || sequencer->settings->always_armed;
    if (sequencer->seeks_label != seeks_label)
        sequencer->seeks_label = seeks_label;
    if (sequencer->follows_recordings != follows)
        sequencer->follows_recordings = follows;
    return near;
}

static bool all_is_captured(const struct sequencer *sequencer)
{
    const struct settings *settings = sequencer->settings;
    bool searched = settings->label[0] || settings->slower_than_ns;
    return (searched ? !search_goes_on() : sequencer->served_some) && !is_busy(sequencer) && !sequencer->waiting &&
           !next_range(sequencer, UNIT_FRAME) && !next_range(sequencer, UNIT_SUBMIT);
}

static void prepare_for_next(struct sequencer *sequencer)
{
    /* Being armed holds the clocks, so it lasts no longer than needed. A recording that the worker has yet to reach
     * is kept, so that they cannot pile up behind a slow disk. */
    if (look_ahead(sequencer) || frame_comes_soon(sequencer))
        arm(sequencer);
    else if (sequencer->armed && recording_wait_until_ready(sequencer->armed, 0))
        discard(&sequencer->armed);
    if (sequencer->settings->quit_after && all_is_captured(sequencer))
        quit_behind(&sequencer->worker);
    /* A program without frames comes here only through its submits. */
    bool is_quiet =
        count_of(sequencer, UNIT_FRAME) > 0 && !sequencer->follows_recordings && !next_range(sequencer, UNIT_SUBMIT);
    if (sequencer->is_quiet != is_quiet)
        sequencer->is_quiet = is_quiet;
}

static void cross_boundary(struct sequencer *sequencer, enum unit unit)
{
    uint64_t count = count_of(sequencer, unit);
    if (sequencer->subject.unit == unit && sequencer->subject.range.last == count)
        end(sequencer);
    if (unit != UNIT_FRAME || sequencer->has_frames)
        serve_list(sequencer, unit);
    /* The first frame holds the program's start. */
    if (unit == UNIT_FRAME && count > 0) {
        serve_requests(sequencer, UNIT_FRAME);
        if (!sequencer->tracing && watches_frames(sequencer))
            watch_frame(sequencer);
    }
    prepare_for_next(sequencer);
}

/* The first boundary is here rather than at creation, so that a device that stays idle takes no trigger. */
static void start(struct sequencer *sequencer)
{
    for (unsigned unit = 0; unit < UNIT_COUNT && !sequencer->started && !sequencer->closed; unit++)
        cross_boundary(sequencer, unit);
    sequencer->started = true;
}

static void count(struct sequencer *sequencer, enum unit unit)
{
    struct tally *tally = &sequencer->tallies[unit];
    uint64_t now_ns = clock_now_ns();
    if (tally->began_ns)
        tally->untraced.ns[tally->untraced.count++ % ARRAY_LENGTH(tally->untraced.ns)] = now_ns - tally->began_ns;
    tally->count++;
    if (!sequencer->closed)
        cross_boundary(sequencer, unit);
    tally->began_ns = sequencer->tracing ? 0 : now_ns;
}

void sequencer_init(struct sequencer *sequencer, struct device *device)
{
    const struct settings *settings = &process_get()->settings;
    bool can_anchor = device->can.writes_anchors && device->tracer.tapped.file && settings->detail != DETAIL_TIMING;
    *sequencer = (struct sequencer){
        .device = device,
        .settings = settings,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .has_frames = device->can.presents || device->can.marks_frames,
        .can_anchor = can_anchor,
        .times_labels = !can_anchor,
    };
    worker_init(&sequencer->worker);
    /* The first frames are recorded before the first submit, which arms them. */
    look_ahead(sequencer);
    requests_add_device(device);
}

static void begin_at_label(struct sequencer *sequencer, const struct queue *queue)
{
    if (!is_busy(sequencer) && search_count_find() &&
        begin_or_skip(sequencer, coming(sequencer, CAUSE_LABEL, UNIT_SUBMIT, 1)))
        sequencer->label_queue = queue;
}

static bool follows_label(const struct sequencer *sequencer)
{
    return sequencer->tracing && sequencer->subject.cause == CAUSE_LABEL;
}

/* Only the thread that is calling a queue may look at its labels. */
static bool label_has_closed(const struct sequencer *sequencer, const struct queue *queue)
{
    return sequencer->label_queue == queue && !queue_labels_hold(&queue->labels, search_wants_label);
}

void sequencer_enter(struct sequencer *sequencer, struct queue *queue, const struct coming_submit *submit,
                     struct timed_call *call)
{
    lock(sequencer);
    start(sequencer);
    if (sequencer->tracing && recording_is_full(sequencer->tracing)) {
        recording_cut_short(sequencer->tracing, count_of(sequencer, sequencer->subject.unit));
        sequencer->tracing = NULL;
    }
    if (submit && !sequencer->closed) {
        serve_requests(sequencer, UNIT_SUBMIT);
        if (submit->holds_label)
            begin_at_label(sequencer, queue);
    }
    timed_call_begin(call, sequencer->device, sequencer->tracing ? recording_timing(sequencer->tracing) : NULL, queue,
                     count_of(sequencer, UNIT_FRAME) + 1);
    pthread_mutex_unlock(&sequencer->lock);
}

void sequencer_count_submit(struct sequencer *sequencer, const struct queue *queue, const struct timing *entered)
{
    lock(sequencer);
    /* Another thread began the capture during this call, which is not in it and so is numbered behind it. */
    if (queue && traces_submits(sequencer) && entered != recording_timing(sequencer->tracing)) {
        sequencer->uncounted_submits++;
    } else {
        if (follows_label(sequencer) && !label_has_closed(sequencer, queue))
            sequencer->subject.range.last++;
        count(sequencer, UNIT_SUBMIT);
    }
    for (; sequencer->uncounted_submits && !traces_submits(sequencer); sequencer->uncounted_submits--)
        count(sequencer, UNIT_SUBMIT);
    pthread_mutex_unlock(&sequencer->lock);
}

void sequencer_after_queue_label(struct sequencer *sequencer, const struct queue *queue)
{
    if (!sequencer->settings->label[0])
        return;
    lock(sequencer);
    if (follows_label(sequencer) && label_has_closed(sequencer, queue)) {
        end(sequencer);
        prepare_for_next(sequencer);
    }
    pthread_mutex_unlock(&sequencer->lock);
}

static bool frame_has_submits(const struct sequencer *sequencer)
{
    return count_of(sequencer, UNIT_SUBMIT) > sequencer->submits_before_frame;
}

static void end_frame(struct sequencer *sequencer, bool by_present)
{
    sequencer->ended_since_present = !by_present;
    sequencer->in_labelled_frame = false;
    sequencer->submits_before_frame = count_of(sequencer, UNIT_SUBMIT);
    count(sequencer, UNIT_FRAME);
}

/* What came since the last frame's end belongs to no frame, so a capture that began there begins again. */
static void begin_labelled_frame(struct sequencer *sequencer)
{
    struct subject subject = sequencer->subject;
    if (sequencer->tracing && subject.unit == UNIT_FRAME && subject.range.first > count_of(sequencer, UNIT_FRAME) &&
        (!frame_has_submits(sequencer) || begin(sequencer, subject)))
        recording_restart_clock(sequencer->tracing);
    if (!sequencer->tracing)
        sequencer->tallies[UNIT_FRAME].began_ns = clock_now_ns();
    sequencer->in_labelled_frame = true;
}

void sequencer_take_sign(struct sequencer *sequencer, enum frame_sign sign)
{
    lock(sequencer);
    bool had_frames = sequencer->has_frames;
    sequencer->has_frames = true;
    if (sign == FRAME_LABELLED_BEGIN)
        start(sequencer);
    if (sign == FRAME_PRESENTED) {
        if (!sequencer->has_presented)
            hotkey_check_window();
        sequencer->has_presented = true;
        /* A program that marks its frames and presents them too has each counted once. */
        if (!sequencer->ended_since_present)
            end_frame(sequencer, true);
        sequencer->ended_since_present = false;
    } else if (sign == FRAME_MARKED_END || sequencer->in_labelled_frame ||
               (sign == FRAME_LABELLED_END && frame_has_submits(sequencer))) {
        end_frame(sequencer, false);
    }
    if (sign == FRAME_LABELLED_BEGIN)
        begin_labelled_frame(sequencer);
    if (!had_frames && sequencer->started && !sequencer->closed)
        cross_boundary(sequencer, UNIT_FRAME);
    pthread_mutex_unlock(&sequencer->lock);
}

void sequencer_give_up_gpu(struct sequencer *sequencer, const char *reason)
{
    lock(sequencer);
    if (sequencer->tracing && recording_has_trace(sequencer->tracing)) {
        if (is_busy(sequencer))
            skip(sequencer, &sequencer->subject, reason);
        discard(&sequencer->tracing);
    }
    discard(&sequencer->armed);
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
    count_quiet_submits(sequencer);
    bool was_closed = sequencer->closed;
    sequencer->closed = true;
    process_note_progress((uint64_t[UNIT_COUNT]){count_of(sequencer, UNIT_FRAME), count_of(sequencer, UNIT_SUBMIT)});
    end(sequencer);
    discard(&sequencer->armed);
    if (sequencer->waiting)
        request_answer(sequencer->waiting, OUTCOME_NOT_REACHED, NULL, NULL);
    sequencer->waiting = NULL;
    pthread_mutex_unlock(&sequencer->lock);

    if (!was_closed) {
        requests_remove_device(sequencer->device);
        sequencer->worker_ended = worker_stop(&sequencer->worker, CLOSE_TIMEOUT_NS);
        if (!sequencer->worker_ended)
            log_line(LOG_ERROR, "gave up waiting for a capture to be written");
    }
    return sequencer->worker_ended;
}
