/* The model's counters, from the derived and the raw chunk. */
#pragma once

#include "analysis/input.h"
#include "analysis/model.h"

/* Gives each event added up over its instances, then each derived counter. `with_parts` adds what those are made of:
 * the sums behind each ratio, and each instance as NAME[INDEX]. The model's clock must be set. */
bool counters_load(struct model *model, const struct input *input, bool with_parts, struct problem *problem);
