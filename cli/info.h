/* The two forms of `sqtt info`. */
#pragma once

#include "cli/digest.h"
#include "cli/load.h"

void info_print_text(const char *path, const struct input *input, const struct digest *digest);

/* False when memory runs out. */
bool info_print_json(const char *path, const struct input *input, const struct digest *digest);
