/* Fills a model from a capture. */
#pragma once

#include "analysis/input.h"
#include "analysis/model.h"

struct load_request {
    unsigned tables; /* Of enum model_table. */
    /* May be NULL. Called on the loading thread, every few megabytes. */
    void (*show_progress)(uint64_t done_bytes, uint64_t total_bytes);
};

/* The model keeps nothing of the input. Call model_finish whatever the result. */
bool model_load(struct model *model, const struct input *input, const struct load_request *request,
                struct problem *problem);
