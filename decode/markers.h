/* Puts RGP's markers back together from userdata words. */
#pragma once

#include "decode/tokens.h"
#include "gpu/marker.h"

#define MARKER_KEPT_WORDS 6

struct marker {
    enum marker_type type;
    uint64_t time; /* Of its first word. */
    uint8_t pipe;
    uint32_t word_count;
    uint32_t words[MARKER_KEPT_WORDS]; /* A label's text goes on past these. */
};

/* Zeroed at the start of a stream. */
struct marker_reader {
    struct marker partial[TOKEN_PIPES];
};

/* Takes a TOKEN_USERDATA. True when it ends a marker. */
bool marker_reader_feed(struct marker_reader *reader, const struct token *token, struct marker *out);

static inline uint64_t marker_bound_hash(const struct marker *bind)
{
    return bind->words[1] | (uint64_t)bind->words[2] << 32;
}

/* The command's name, for an event marker's type. */
const char *marker_event_name(uint32_t event_type);
bool marker_event_is_compute(const struct marker *event);
