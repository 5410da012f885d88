/* The markers of labels, balanced within each command buffer whatever the program does. */
#pragma once

#include "pm4/anchor.h"
#include "pm4/stream.h"

/* No call below writes more. */
#define LABEL_MAX_DWORDS (2 * (2 + LABEL_MAX_BYTES / 4))

/* Deeper labels are left out, which bounds the pops at the end of a command buffer. */
#define LABEL_MAX_DEPTH 128

/* Zeroed at the start of a command buffer. */
struct label_marking {
    uint32_t depth, queue_depth;
};

/* Takes one step of a label script. */
void label_marking_step(struct label_marking *labels, struct pm4_stream *out, const char *step);

void label_marking_pop_all(struct label_marking *labels, struct pm4_stream *out);
