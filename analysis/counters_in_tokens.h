/* The model's counters on GFX9, where they are tokens in the trace. */
#pragma once

#include "analysis/input.h"
#include "analysis/model.h"

/* Adds each event up over the CUs and engines. The summary names them; a raw stream's are SLOT0 and so on. Does nothing
 * for other chips, or where nothing says that there are counters. The model's clock must be set. */
bool counter_tokens_load(struct model *model, const struct input *input, struct problem *problem);
