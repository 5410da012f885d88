/* What a few frames' times say about a typical frame, and how far two such estimates can differ by chance. */
#pragma once

#include <stddef.h>

struct estimate {
    size_t samples;
    double median;
    double low;    /* The least, but for the lowest fifth. */
    double spread; /* The standard deviation, once the highest and the lowest fifth are pulled in to the rest. */
};

/* Sorts the values. */
struct estimate estimate_of(double *values, size_t count);

/* The difference that chance exceeds about once in a thousand times. Negative if there are too few samples to tell. */
double estimates_noise(struct estimate a, struct estimate b);
