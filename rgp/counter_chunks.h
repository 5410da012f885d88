/* Writes the chunks of the streaming counters. */
#pragma once

#include "common/counters.h"

/* Adds what it wrote to `size_bytes`. Returns 0 or an errno. */
int rgp_write_counters(int fd, const struct capture_counters *counters, uint64_t *size_bytes);
