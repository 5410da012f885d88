/* Decides which tokens the work on the rings leaves in each engine's trace. */
#pragma once

#include "sim/engine/stream.h"

enum work {
    WORK_DRAW,
    WORK_DISPATCH
};

/* Opens the stream of each engine that has begun to record. */
void recorder_begin(void);

void recorder_userdata(const struct stream *stream, uint32_t address, uint32_t value);
void recorder_event(const struct stream *stream, unsigned event);

/* `size` counts vertices or workgroups. */
void recorder_work(const struct stream *stream, enum work work, uint64_t size);
