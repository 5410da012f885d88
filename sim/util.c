#include "sim/util.h"

#include "sim/report.h"

#include <stdlib.h>

static void *checked(void *memory)
{
    if (!memory)
        fatal("out of memory");
    return memory;
}

void *allocate(size_t count, size_t item_bytes)
{
    return checked(calloc(MAX(count, 1), item_bytes));
}

void *reallocate(void *items, size_t count, size_t item_bytes)
{
    return checked(reallocarray(items, MAX(count, 1), item_bytes));
}
