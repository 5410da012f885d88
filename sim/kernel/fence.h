/* Reference-counted events that happen once. Every function accepts NULL, which counts as signalled. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct fence {
    unsigned references;
    bool signalled;
    bool cancelled; /* Its job was thrown away in a reset. */
    /* A joined fence signals once both parts have. On a timeline, `earlier` is the point before this one. */
    bool joined;
    struct fence *earlier, *part;
    uint64_t point;
};

struct fence *fence_create(void);
struct fence *fence_join(struct fence *earlier, struct fence *part);

struct fence *fence_ref(struct fence *fence);
void fence_unref(struct fence *fence);

/* Makes `*slot` hold `fence` instead, or as well. */
void fence_replace(struct fence **slot, struct fence *fence);
void fence_accumulate(struct fence **slot, struct fence *fence);

bool fence_signalled(struct fence *fence);

/* False if the deadline came first. */
bool fence_wait(struct fence *fence, int64_t deadline_ns);
