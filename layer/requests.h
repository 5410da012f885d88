/* Captures that are asked for while the program runs: by the hotkey, the trigger file, `sqtt trigger` or the program.
 * They wait here, oldest first, until a device takes them. Safe from any thread. */
#pragma once

#include "common/outcome.h"
#include "common/ranges.h"

struct device;

struct request {
    enum unit unit;
    uint32_t count;
    bool is_exact; /* Only the very next frame or submit will do, so the program waits until the capture is ready. */
};

/* After each frame, and before each submit. Gives a request for that unit, or NULL at the cost of a few loads.
 * While the device has a request that it has not answered, it gets only exact ones. */
struct request *request_take(const struct device *device, enum unit unit);

bool requests_are_waiting(void);

/* Once for each request that was taken, which is gone afterwards. `path` is NULL if nothing was saved, and `problem`
 * may be NULL if all is as asked. The caller has written to the log, unless the request was never reached. */
void request_answer(struct request *request, enum outcome outcome, const char *path, const struct problem *problem);

/* Requests are heard from the first of these on. Removing a device turns down those that only it could serve. */
void requests_add_device(const struct device *device);
void requests_remove_device(const struct device *device);
