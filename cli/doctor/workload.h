/* The known work that the self-test captures. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define WORKLOAD_SUBMIT "2" /* The first one warms the driver up. */

/* One command under a label of its own, after all that came before it. */
struct workload_step {
    const char *label;
    uint32_t groups[3]; /* Of one wave each. Zeros for a draw. */
};

extern const struct workload_step workload_steps[];
extern const size_t workload_step_count;

/* For check_apart, with the `struct traceable_gpu` to run on. */
bool workload_run(void *gpu);
