#include "rgp/bytes.h"

#include <string.h>

void bytes_add(struct bytes *bytes, const void *source, size_t size)
{
    bytes->failed = bytes->failed || !ARRAY_RESERVE(&bytes->data, size);
    if (bytes->failed || !size)
        return;
    if (source)
        memcpy(bytes->data.items + bytes->data.count, source, size);
    else
        memset(bytes->data.items + bytes->data.count, 0, size);
    bytes->data.count += size;
}

void bytes_align(struct bytes *bytes, size_t origin, size_t alignment)
{
    bytes_add(bytes, NULL, (origin - bytes->data.count) % alignment);
}

void bytes_replace(struct bytes *bytes, size_t offset, const void *source, size_t size)
{
    if (!bytes->failed)
        memcpy(bytes->data.items + offset, source, size);
}
