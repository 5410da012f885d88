/* Writes a timestamp for each beginning and end of a label in one recording of one of the program's command buffers.
 *
 * Until its first work, a recording may lie between a suspended pass and its resumption, where no timestamp may stand.
 * The points until then wait, and share one. Queries cannot be reset in a pass, so a primary comes with a command
 * buffer of ours that resets them, which must go before it in every submit. */
#pragma once

#include "layer/anchoring.h"
#include "layer/label_log.h"

#define BESIDE_SUSPENDED_PASS "no timestamp may stand between a suspended pass and its resumption"

struct label_timer {
    struct device *device;
    VkCommandBuffer commands;
    VkCommandPool pool;
    bool is_secondary, is_simultaneous;
    const char *obstacle; /* Why it can hold no more timestamps, or NULL. */

    bool has_acted;
    size_t first_waiting;       /* Of the points. */
    uint32_t before_suspension; /* The last timestamp of a pass that is suspended now, or POINT_AT_START. */
    query_run_list blocks;
    uint32_t used_in_block;

    struct label_log log; /* With those of the secondaries that it executes. */
    VkCommandBuffer reset;
};

/* The program's lock on the pool must be held for these. Both take NULL. The first is for a pool that lives on. */
void label_timer_free_reset(const struct label_timer *timer);
void label_timer_destroy(struct label_timer *timer);

/* True if it now has a `reset`. */
bool label_timer_end_recording(struct label_timer *timer);

void label_timer_execute(struct label_timer *timer, const struct label_timer *secondary);

/* These take NULL, and a recording that has no timer. */
void label_timer_take(const struct anchoring *anchoring, enum label_step step, const char *text);
void label_timer_before_work(const struct anchoring *anchoring);
void label_timer_before_secondaries(const struct anchoring *anchoring, bool they_suspend_or_resume);
void label_timer_before_pass_call(const struct anchoring *anchoring, enum pass_state next);
void label_timer_after_pass_call(const struct anchoring *anchoring);
