/* Part of a file, put together in memory. A failure is remembered, and later calls do nothing. */
#pragma once

#include "common/array.h"

#include <stdint.h>

struct bytes {
    ARRAY(uint8_t) data;
    bool failed;
};

/* Adds zeros when `source` is NULL. */
void bytes_add(struct bytes *bytes, const void *source, size_t size);

/* Adds zeros until the length counted from `origin` is a multiple of `alignment`. */
void bytes_align(struct bytes *bytes, size_t origin, size_t alignment);

void bytes_replace(struct bytes *bytes, size_t offset, const void *source, size_t size);
