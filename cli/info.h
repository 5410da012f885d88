/* The two forms of `sqtt info`. */
#pragma once

#include "analysis/input.h"
#include "cli/digest.h"

void info_print_text(const struct input *input, const struct model *model, const struct digest *digest);

/* False when memory runs out. */
bool info_print_json(const struct input *input, const struct model *model, const struct digest *digest);
