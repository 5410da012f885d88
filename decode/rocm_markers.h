/* The words by which ROCm's tools tell a trace where code objects are loaded. */
#pragma once

#include "decode/tokens.h"

struct code_load {
    uint64_t id, address, size_bytes;
};

/* Zeroed at the start of a stream. */
struct rocm_reader {
    bool is_rocm, awaits_value;
    uint8_t field;
    uint32_t values[7];
};

/* Takes a TOKEN_USERDATA. True when it ends the announcement of a load. */
bool rocm_reader_feed(struct rocm_reader *reader, const struct token *token, struct code_load *out);
