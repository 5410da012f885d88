#include "common/array.h"

#include <stdlib.h>
#include <string.h>

bool array_grow(void *items_pointer, size_t *capacity, size_t needed, size_t item_bytes)
{
    if (needed <= *capacity)
        return true;
    size_t grown = needed > *capacity * 2 ? needed : *capacity * 2;
    void *items;
    memcpy(&items, items_pointer, sizeof(items));
    items = reallocarray(items, grown, item_bytes);
    if (!items)
        return false;
    memcpy(items_pointer, &items, sizeof(items));
    *capacity = grown;
    return true;
}
