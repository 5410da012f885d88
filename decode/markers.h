/* Puts RGP's markers back together from userdata words. */
#pragma once

#include "decode/tokens.h"
#include "gpu/marker.h"

#define MARKER_KEPT_WORDS (2 + 1024 / 4) /* A label of 1024 bytes. */

struct marker {
    enum marker_type type;
    uint64_t time; /* Of its first word. */
    uint8_t pipe;
    uint32_t word_count;
    uint32_t words[MARKER_KEPT_WORDS]; /* Only the first `word_count` are set. */
};

/* Zeroed at the start of a stream. */
struct marker_reader {
    struct marker partial[TOKEN_PIPES];
    bool is_rocm; /* The usual registers carry ROCm's words, and RGP's markers are in the spare ones. */
};

#define MARKER_TOKEN_KINDS \
    (TOKEN_KIND_BIT(TOKEN_USERDATA) | TOKEN_KIND_BIT(TOKEN_SPARE_USERDATA) | TOKEN_KIND_BIT(TOKEN_LOST))

/* Takes a token of MARKER_TOKEN_KINDS. True when it ends a marker. */
bool marker_reader_feed(struct marker_reader *reader, const struct token *token, struct marker *out);

static inline uint64_t marker_bound_hash(const struct marker *bind)
{
    return bind->words[1] | (uint64_t)bind->words[2] << 32;
}

/* Of a user event that is no pop. The text has no terminator. */
int marker_text_length(const struct marker *label);

/* The command's name, for an event marker's type. */
const char *marker_event_name(uint32_t event_type);
bool marker_event_is_compute(const struct marker *event);
