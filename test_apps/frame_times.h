/* What each frame cost, kept in memory so that measuring writes nothing until the end. */
#pragma once

#include <stdint.h>
#include <time.h>

struct clock_readings {
    uint64_t wall_ns, thread_cpu_ns, simulator_cpu_ns;
};

struct frame_times {
    struct clock_readings *readings; /* One at the start, then one after each present. */
    uint32_t count;
    clockid_t simulator_clock;
    uint64_t helper_cpu_ns; /* Of threads that have worked for this one. It counts as this one's. */
};

uint64_t thread_cpu_ns(void);

/* Starts the first frame. */
void frame_times_init(struct frame_times *times, uint32_t frame_count);
void frame_times_finish(struct frame_times *times);

/* Call it on the thread that called frame_times_init. */
void frame_times_end_frame(struct frame_times *times);

/* One line for each frame: wall nanoseconds, and those of this thread's and the simulator's CPU time. */
void frame_times_write(const struct frame_times *times, const char *path);
