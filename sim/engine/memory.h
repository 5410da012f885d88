/* GPU memory as a job sees it. Touching what is unmapped, not resident, or read-only is a violation. */
#pragma once

#include "sim/engine/stream.h"

enum access {
    ACCESS_READ,
    ACCESS_WRITE
};

/* The one mapping that holds the whole range. `what` names the range in a violation. */
const struct mapping *memory_mapping(struct stream *stream, const char *what, uint64_t address, uint64_t size_bytes,
                                     enum access access);
void *memory_view(struct stream *stream, const char *what, uint64_t address, uint64_t size_bytes, enum access access);

/* These may cross mappings. Unbound sparse pages read as zeros and drop writes. */
void memory_read(struct stream *stream, uint64_t address, void *data, uint64_t size_bytes);
void memory_write(struct stream *stream, uint64_t address, const void *data, uint64_t size_bytes);
void memory_copy(struct stream *stream, uint64_t target, uint64_t source, uint64_t size_bytes);
void memory_fill(struct stream *stream, uint64_t address, uint32_t pattern, uint64_t size_bytes);

/* A number of 4 or 8 bytes, at an address that is a multiple of 4. */
uint64_t memory_load(struct stream *stream, uint64_t address, unsigned size_bytes);
void memory_store(struct stream *stream, uint64_t address, uint64_t value, unsigned size_bytes);
