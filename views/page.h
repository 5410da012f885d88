/* A capture as one web page: the files in page/, with the model as JSON among them. */
#pragma once

#include "analysis/model.h"

#include <stdio.h>

/* False when memory runs out. A failure to write is left in the stream. */
bool page_write(FILE *out, const struct model *model);
