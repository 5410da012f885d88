/* How each generation encodes its tokens. Streams and tokens are read from the least significant bit up. */
#pragma once

#include "decode/tokens.h"

struct bit_range {
    uint8_t first, count;
};

static inline uint64_t extract(uint64_t bits, struct bit_range range)
{
    return bits >> range.first & ((UINT64_C(1) << range.count) - 1);
}

#define BITS(bits, first, count) extract(bits, (struct bit_range){first, count})

/* A token follows the first rule for which (bits & mask) == value. Each format's last rule matches anything. */
struct token_rule {
    uint8_t kind;
    uint8_t length_bits;
    uint64_t mask, value;
    struct bit_range delta; /* Time units since the token before. */
    uint8_t delta_bias;
};

struct wave_fields {
    struct bit_range array, cu, simd, slot;
};

struct token_format {
    const struct token_rule *rules;
    uint8_t clocks_per_time_unit;
    struct wave_fields wave_start, wave_end;
    struct bit_range register_pipe; /* The pipe, and above it the micro engine. */
};

/* The same in every generation. */
#define REGISTER_TOKEN_DATA ((struct bit_range){32, 32})

/* Only GFX9 has time resets, so only its timestamps are read. */
#define TIMESTAMP_TOKEN_CLOCKS ((struct bit_range){16, 48})

const struct token_format *token_format_of(enum gpu_generation generation);
