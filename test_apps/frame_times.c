#include "test_apps/frame_times.h"

#include "test_apps/check.h"

#include <errno.h>
#include <glob.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static uint64_t read_clock_ns(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

uint64_t thread_cpu_ns(void)
{
    return read_clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

/* The CPU clock of the simulator's thread, which starts with the first job. 0 while there is none. */
static clockid_t find_simulator_clock(void)
{
    clockid_t clock = 0;
    glob_t threads;
    if (glob("/proc/self/task/*/comm", 0, NULL, &threads) != 0)
        return 0;
    for (size_t i = 0; i < threads.gl_pathc; i++) {
        char name[32];
        FILE *file = fopen(threads.gl_pathv[i], "r");
        if (!file)
            continue;
        /* The kernel's encoding, which pthread_getcpuclockid applies to a thread's handle. */
        if (fgets(name, sizeof(name), file) && strcmp(name, "sqtt-sim\n") == 0)
            clock = (clockid_t)(~strtoul(threads.gl_pathv[i] + strlen("/proc/self/task/"), NULL, 10) << 3 | 6);
        fclose(file);
    }
    globfree(&threads);
    return clock;
}

void frame_times_init(struct frame_times *times, uint32_t frame_count)
{
    *times = (struct frame_times){.readings = allocate_array((size_t)frame_count + 1, sizeof(*times->readings))};
    frame_times_end_frame(times);
}

void frame_times_finish(struct frame_times *times)
{
    free(times->readings);
}

void frame_times_end_frame(struct frame_times *times)
{
    if (times->count == 1)
        times->simulator_clock = find_simulator_clock();
    times->readings[times->count++] = (struct clock_readings){
        .wall_ns = read_clock_ns(CLOCK_MONOTONIC),
        .thread_cpu_ns = thread_cpu_ns() + times->helper_cpu_ns,
        .simulator_cpu_ns = times->simulator_clock ? read_clock_ns(times->simulator_clock) : 0,
    };
}

void frame_times_write(const struct frame_times *times, const char *path)
{
    FILE *file = fopen(path, "w");
    if (!file)
        fail("cannot create %s: %s", path, strerror(errno));
    for (uint32_t i = 1; i < times->count; i++) {
        const struct clock_readings *begin = &times->readings[i - 1], *end = &times->readings[i];
        fprintf(file, "%" PRIu64 " %" PRIu64 " %" PRIu64 "\n", end->wall_ns - begin->wall_ns,
                end->thread_cpu_ns - begin->thread_cpu_ns, end->simulator_cpu_ns - begin->simulator_cpu_ns);
    }
    if (ferror(file) || fclose(file) != 0)
        fail("cannot write %s: %s", path, strerror(errno));
}
