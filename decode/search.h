/* Look-up in an ARRAY that is sorted by one of its uint64_t members. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* How many items have a `member` of at most `value`. */
#define ARRAY_COUNT_UP_TO(array, member, value)                            \
    count_up_to((array)->items, (array)->count, sizeof((array)->items[0]), \
                offsetof(__typeof__((array)->items[0]), member), value)

static inline size_t count_up_to(const void *items, size_t count, size_t item_bytes, size_t member_offset,
                                 uint64_t value)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = (low + count) / 2;
        if (*(const uint64_t *)((const char *)items + middle * item_bytes + member_offset) <= value)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}
