#pragma once

#include "pm4/stream.h"

#include <stdio.h>

/* One line for each effect of a stream that we built, with numbers in hexadecimal and registers named. */
void pm4_print(FILE *out, const struct pm4_stream *stream);
