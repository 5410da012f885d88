/* The GPU times of debug labels, in a capture that has no trace to tell them. */
#pragma once

#include "common/array.h"
#include "common/json.h"

#define CAPTURE_LABELS_MAX 100000

struct capture;

/* The part of a label that lies in one command buffer. */
struct capture_label {
    uint32_t name;  /* An offset into `names`. */
    uint32_t event; /* An index into the capture's events. */
    uint32_t depth;
    bool continued;      /* An earlier command buffer has a part of it. */
    const char *untimed; /* Why it has no times, or NULL. */
    uint64_t gpu_ticks[2];
};

/* A zeroed one is empty. */
struct capture_labels {
    ARRAY(struct capture_label) parts; /* By command buffer, and then by beginning. */
    ARRAY(char) names;
    uint64_t left_out; /* Past CAPTURE_LABELS_MAX. */
};

static inline uint64_t ticks_to_ns(uint64_t ticks, uint64_t hz)
{
    return hz ? (uint64_t)((double)ticks * (1e9 / (double)hz)) : 0;
}

void capture_labels_finish(struct capture_labels *labels);

/* Their share of the summary. */
void summary_add_label_notes(struct json_builder *json, json_object *notes, const struct capture *capture);
void summary_add_labels(struct json_builder *json, const struct capture *capture);
