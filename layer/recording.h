/* One capture, through its states: armed (the worker prepares it), tracing (the program's threads feed it) and
 * writing (the worker collects, saves and frees it). */
#pragma once

#include "common/ranges.h"

struct device;
struct recording;

/* The sequencer's lock is held for all of these. NULL if there is no memory or no thread. */
struct recording *recording_arm(struct device *device, uint64_t frames_so_far);

bool recording_wait_until_ready(struct recording *recording, uint64_t timeout_ns);

/* It must be ready. */
void recording_begin(struct recording *recording, enum unit unit, struct range range, bool by_hotkey);

bool recording_has_trace(const struct recording *recording);

/* NULL when there is nothing to time with. */
struct timing *recording_timing(struct recording *recording);

/* Hands it to the worker for good. `last` is the last frame or submit that ended; before the first, or for a
 * recording that never began, nothing is written. */
void recording_end(struct recording *recording, uint64_t last);
