/* The side of layer/requests.h that faces those who ask. Nothing here allocates, and few requests can wait. */
#pragma once

#include "common/trigger_socket.h"
#include "layer/requests.h"

struct request_source {
    const char *name;
    bool one_at_a_time; /* No second request while its first waits. */
    bool is_exact;
    bool (*claim)(void); /* As a device takes the request. False drops it. May be NULL. */
};

/* Returns a ticket, or 0 if it was turned down, which is reported. `device` may be NULL for any. Takes over
 * `answer_fd`, a socket or -1; the request is withdrawn if its other end hangs up. */
uint64_t request_add(const struct request_source *source, struct trigger_question question, const struct device *device,
                     int answer_fd);

/* False if the time runs out. */
bool request_wait(uint64_t ticket, uint64_t timeout_ns, struct trigger_answer *answer);

/* Frames will come, so a request for any unit waits for one. */
void requests_expect_frames(void);

/* Those that wait for this device, or with NULL all that wait. */
void requests_turn_down(const struct device *device);

void requests_forget_after_fork(void);
