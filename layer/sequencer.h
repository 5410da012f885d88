/* Counts a device's frames and submits, and arms, begins and ends captures at their boundaries. */
#pragma once

#include "layer/recording.h"
#include "layer/worker.h"

struct queue;
struct timed_call;

/* What a program does at the edge of a frame. */
enum frame_sign {
    FRAME_PRESENTED,
    FRAME_MARKED_END, /* By VK_EXT_frame_boundary. */
    FRAME_LABELLED_BEGIN,
    FRAME_LABELLED_END,
};

struct tally {
    uint64_t count;    /* Of those that have ended. */
    size_t next_range; /* Into the settings' list. */
    uint64_t began_ns; /* Of the one under way. 0 if that is the first, or a capture has touched it. */
    struct untraced_times untraced;
};

struct sequencer {
    struct device *device;
    const struct settings *settings;
    struct worker worker;
    pthread_mutex_t lock;
    bool started, closed, worker_ended;
    struct tally tallies[UNIT_COUNT];

    bool has_frames; /* It can present, or has said where frames end. */
    bool has_presented, ended_since_present, in_labelled_frame;
    uint64_t frame_armed_early;
    uint64_t submits_before_frame, uncounted_submits;

    bool can_anchor;
    _Atomic bool follows_recordings; /* Those that begin now. */
    _Atomic bool times_labels;       /* In those: no trace can be had, so they need timestamps. */
    _Atomic bool seeks_label;
    _Atomic bool is_quiet; /* Only a request can concern a submit, so one takes no lock and only adds to this: */
    _Atomic uint64_t quiet_submits;

    /* Both are NULL while idle. With back-to-back captures one is armed while another is tracing. */
    struct recording *armed, *tracing;
    struct subject subject; /* Of `tracing`. */
    const struct queue *label_queue;
    struct request *waiting; /* For a frame at which a recording is ready. */
    bool worker_lags;        /* The last wait for it ran out. */
    bool watch_has_lapsed;
    bool served_some;

    /* The worker's own. */
    uint64_t last_done_ns; /* Of the last capture, on the CPU and the GPU. */
    bool folder_was_usable;
    struct problem refusal; /* The last reason for having no trace. */
    uint64_t refusal_stands_until_ns;
};

void sequencer_init(struct sequencer *sequencer, struct device *device);

/* Ends what is under way, and waits for the files. False if the worker hangs, and so still uses the device. */
bool sequencer_close(struct sequencer *sequencer);

/* Drops what is armed or tracing, and waits until the worker has given the GPU back. */
void sequencer_give_up_gpu(struct sequencer *sequencer, const char *reason);

struct coming_submit {
    bool holds_label; /* The one that LABEL names. */
};

/* Before each call to a queue; `submit` is NULL for a call of another kind. Begins `call`, whose `timing` is NULL
 * unless it is part of a capture. */
void sequencer_enter(struct sequencer *sequencer, struct queue *queue, const struct coming_submit *submit,
                     struct timed_call *call);

/* After a submit, with the `timing` of its call. Takes a NULL queue. */
void sequencer_count_submit(struct sequencer *sequencer, const struct queue *queue, const struct timing *entered);

void sequencer_take_sign(struct sequencer *sequencer, enum frame_sign sign);

/* After the end of one of the queue's own labels. */
void sequencer_after_queue_label(struct sequencer *sequencer, const struct queue *queue);
