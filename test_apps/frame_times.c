#include "test_apps/frame_times.h"

#include "test_apps/check.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static uint64_t read_clock_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + now.tv_nsec;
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
    times->readings[times->count++] = (struct clock_readings){
        .wall_ns = read_clock_ns(CLOCK_MONOTONIC),
        .thread_cpu_ns = read_clock_ns(CLOCK_THREAD_CPUTIME_ID),
        .process_cpu_ns = read_clock_ns(CLOCK_PROCESS_CPUTIME_ID),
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
                end->thread_cpu_ns - begin->thread_cpu_ns, end->process_cpu_ns - begin->process_cpu_ns);
    }
    if (ferror(file) || fclose(file) != 0)
        fail("cannot write %s: %s", path, strerror(errno));
}
