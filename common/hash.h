/* xxHash and uthash, set up so that they need no library and never exit. */
#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

#define HASH_NONFATAL_OOM 1
#define HASH_FUNCTION(key, length, hash) ((hash) = XXH3_64bits(key, length))
#include <uthash.h>

/* Sets `item` to a new, zeroed entry of `table` with `field` as its key, or to NULL when memory runs out. */
#define HASH_ADD_NEW(table, field, key, item)                                \
    do {                                                                     \
        (item) = calloc(1, sizeof(*(item)));                                 \
        if (!(item))                                                         \
            break;                                                           \
        (item)->field = (key);                                               \
        HASH_ADD(hh, table, field, sizeof(__typeof__((item)->field)), item); \
        if (!(item)->hh.tbl) {                                               \
            free(item);                                                      \
            (item) = NULL;                                                   \
        }                                                                    \
    } while (0)

#define HASH_FREE_ALL(table)               \
    do {                                   \
        __typeof__(table) item_ = (table); \
        HASH_CLEAR(hh, table);             \
        while (item_) {                    \
            void *next_ = item_->hh.next;  \
            free(item_);                   \
            item_ = next_;                 \
        }                                  \
    } while (0)
