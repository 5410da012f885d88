/* CPU time as captures record it: CLOCK_MONOTONIC in nanoseconds. */
#pragma once

#include <stdint.h>
#include <time.h>

#define NS_PER_MS 1000000ull
#define NS_PER_SECOND 1000000000ull

static inline uint64_t clock_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

static inline uint64_t clock_until_ns(uint64_t deadline_ns)
{
    uint64_t now_ns = clock_now_ns();
    return deadline_ns > now_ns ? deadline_ns - now_ns : 0;
}

/* For the timed waits of POSIX threads. */
static inline struct timespec clock_wall_deadline(uint64_t timeout_ns)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    timeout_ns += deadline.tv_nsec;
    deadline.tv_sec += (time_t)(timeout_ns / NS_PER_SECOND);
    deadline.tv_nsec = (long)(timeout_ns % NS_PER_SECOND);
    return deadline;
}
