/* A capture as a Perfetto trace. */
#pragma once

#include "analysis/model.h"

#include <stdio.h>

/* False when memory runs out. A failure to write is left in the stream. */
bool perfetto_write(FILE *out, const struct model *model);
