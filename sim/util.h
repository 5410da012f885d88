#pragma once

#include <stddef.h>
#include <stdint.h>
#include <sys/param.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define USER_POINTER(address) ((void *)(uintptr_t)(address))

#define PAGE_BYTES 4096u
#define NS_PER_MS INT64_C(1000000)
#define NS_PER_SECOND INT64_C(1000000000)

static inline uint64_t join_dwords(uint32_t low, uint32_t high)
{
    return (uint64_t)high << 32 | low;
}

/* As calloc and reallocarray, but they end the process when there is no memory. */
void *allocate(size_t count, size_t item_bytes);
void *reallocate(void *items, size_t count, size_t item_bytes);
