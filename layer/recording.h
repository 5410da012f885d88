/* One capture, through its states: armed (the worker prepares it), tracing (the program's threads feed it) and
 * writing (the worker collects, saves and frees it). */
#pragma once

#include "common/ranges.h"

struct device;
struct recording;
struct request;

enum cause {
    CAUSE_LIST,
    CAUSE_REQUEST,
    CAUSE_LABEL,    /* It lasts for as long as the label does, whatever its range says. */
    CAUSE_SLOWNESS, /* It is saved only if the frame turns out slow. */
};

struct subject {
    enum cause cause;
    enum unit unit;
    struct range range;
    struct request *request; /* With CAUSE_REQUEST. */
};

/* A ring of the last frames or submits that no capture touched. */
struct untraced_times {
    uint64_t ns[4];
    uint64_t count;
};

/* The sequencer's lock is held for all of these. NULL if there is no memory or no thread. */
struct recording *recording_arm(struct device *device, uint64_t frames_so_far);

bool recording_wait_until_ready(struct recording *recording, uint64_t timeout_ns);

/* It must be ready. */
void recording_begin(struct recording *recording, struct subject subject, const struct untraced_times *untraced);

/* Its time counts from now. */
void recording_restart_clock(struct recording *recording);

bool recording_has_trace(const struct recording *recording);

/* NULL when there is nothing to time with. */
struct timing *recording_timing(struct recording *recording);

/* Each hands it to the worker for good. `last` is the last frame or submit that ended; before the first, nothing is
 * written. Only the second takes a recording that never began, and only the first answers a request. */
void recording_end(struct recording *recording, uint64_t last);
void recording_discard(struct recording *recording);

/* One that can take no more work must be cut short, which ends it. */
bool recording_is_full(const struct recording *recording);
void recording_cut_short(struct recording *recording, uint64_t last);
