/*
 * Sources:
 * - GFX9: SQ_THREAD_TRACE_WORD_* in Linux 6.12 gc_9_2_1_sh_mask.h, and SQ_THREAD_TRACE_* in vega10_enum.h.
 * - GFX10 and later: ROCm rocm-systems, projects/rocprof-trace-decoder/source/gfx{10,11,12}/gfx*token.{h,cpp}.
 * - The two EXEC tokens, which ROCm does not list: tinygrad a9069c17, tinygrad/renderer/amd/sqtt.py.
 */
#include "decode/token_formats.h"

#define BITS_AT(first, value) ((uint64_t)(value) << (first))
#define MASK_AT(first, count) BITS_AT(first, (UINT64_C(1) << (count)) - 1)

/* A rule's mask and value: the low `width` bits, and perhaps one more field. */
#define OPCODE(width, opcode) MASK_AT(0, width), (opcode)
#define OPCODE_AND(width, opcode, first, count, field) \
    MASK_AT(0, width) | MASK_AT(first, count), (opcode) | BITS_AT(first, field)

/* USERDATA_2 and _3 are dwords 0xc342 and 0xc343, so the lowest bit of the address is left out. */
#define USERDATA_MASK MASK_AT(17, 15)
#define USERDATA_VALUE BITS_AT(16, 0xc342)
#define SPARE_VALUE BITS_AT(16, 0xc340)
#define VEGA_REGISTER_WRITE BITS_AT(15, 1)

// clang-format off

/* Columns: kind, length in bits, what identifies it, time delta {first bit, bits}, added to the delta. */

static const struct token_rule gfx9_rules[] = {
    {TOKEN_SHORT_DELAY, 16, OPCODE_AND(4, 0, 13, 3, 0), {4, 8}, 0},
    {TOKEN_TIME_RESET,  16, OPCODE_AND(4, 0, 13, 3, 1), {4, 8}, 0},
    {TOKEN_LOST,        16, OPCODE_AND(4, 0, 13, 3, 2), {4, 8}, 0},
    {TOKEN_MISC,        16, OPCODE(4, 0),               {4, 8}, 0},
    /* The 8-byte header that rocprofv3 puts before a stream has this shape too, and so passes harmlessly. */
    {TOKEN_TIMESTAMP,   64, OPCODE(4, 1),               {0, 0}, 0},
    {TOKEN_USERDATA,    64, MASK_AT(0, 4) | VEGA_REGISTER_WRITE | USERDATA_MASK,
                            2 | VEGA_REGISTER_WRITE | USERDATA_VALUE, {4, 1}, 0},
    {TOKEN_SPARE_USERDATA, 64, MASK_AT(0, 4) | VEGA_REGISTER_WRITE | USERDATA_MASK,
                            2 | VEGA_REGISTER_WRITE | SPARE_VALUE, {4, 1}, 0},
    {TOKEN_REGISTER,    64, OPCODE(4, 2),               {4, 1}, 0},
    {TOKEN_WAVE_START,  32, OPCODE(4, 3),               {4, 1}, 0},
    {TOKEN_WAVE_ALLOC,  16, OPCODE(4, 4),               {4, 1}, 0},
    {TOKEN_REGISTER,    48, OPCODE(4, 5),               {4, 1}, 0}, /* Compute. */
    {TOKEN_WAVE_END,    16, OPCODE(4, 6),               {4, 1}, 0},
    {TOKEN_EVENT,       16, OPCODE(4, 7),               {4, 1}, 0},
    {TOKEN_EVENT,       16, OPCODE(4, 8),               {4, 1}, 0}, /* Compute. */
    {TOKEN_EVENT,       16, OPCODE(4, 9),               {4, 1}, 0}, /* The second graphics pipe. */
    {TOKEN_INSTRUCTION, 16, OPCODE(4, 10),              {4, 1}, 0},
    {TOKEN_NEW_PC,      64, OPCODE(4, 11),              {4, 1}, 0},
    {TOKEN_SHADER_DATA, 48, OPCODE(4, 12),              {4, 1}, 0},
    {TOKEN_ISSUE,       32, OPCODE(4, 13),              {4, 1}, 0},
    {TOKEN_COUNTERS,    64, OPCODE(4, 14),              {4, 1}, 0},
    {TOKEN_REGISTER,    48, OPCODE(0, 0),               {4, 1}, 0}, /* 15, the only one left: privileged compute. */
};

#define RULES_FROM_GFX10_ON                                                                        \
    {TOKEN_PADDING,            4, OPCODE(4, 0x0),  {0, 0}, 0},                                     \
    {TOKEN_VALU_INSTRUCTION,  12, OPCODE(3, 0x3),  {3, 3}, 0},                                     \
    {TOKEN_SHORT_DELAY,        8, OPCODE(4, 0x8),  {4, 4}, 4},                                     \
    {TOKEN_USERDATA,          64, MASK_AT(0, 4) | USERDATA_MASK, 0x9 | USERDATA_VALUE, {4, 3}, 0}, \
    {TOKEN_SPARE_USERDATA,    64, MASK_AT(0, 4) | USERDATA_MASK, 0x9 | SPARE_VALUE,    {4, 3}, 0}, \
    {TOKEN_REGISTER,          64, OPCODE(4, 0x9),  {4, 3}, 0},                                     \
    {TOKEN_IMMEDIATE,         12, OPCODE(4, 0xd),  {4, 3}, 0},                                     \
    {TOKEN_ALU_EXEC,           8, OPCODE(4, 0xe),  {4, 2}, 0},                                     \
    {TOKEN_MEMORY_EXEC,        8, OPCODE(4, 0xf),  {4, 2}, 0},                                     \
    {TOKEN_IMMEDIATE_MASK,    24, OPCODE(5, 0x04), {5, 3}, 0},                                     \
    {TOKEN_WAVE_START,        32, OPCODE(5, 0x0c), {5, 2}, 0},                                     \
    {TOKEN_WAVE_READY,        24, OPCODE(5, 0x14), {5, 3}, 0},                                     \
    {TOKEN_WAVE_END,          20, OPCODE(5, 0x15), {5, 3}, 0},                                     \
    {TOKEN_HEADER,            64, OPCODE(7, 0x11), {0, 0}, 0},                                     \
    {TOKEN_MISC,              24, OPCODE(7, 0x51), {7, 9}, 0},                                     \
    {TOKEN_REGISTER_INIT,     64, OPCODE(7, 0x71), {7, 3}, 0},                                     \
    {TOKEN_EVENT,             24, OPCODE(8, 0x61), {8, 3}, 0},                                     \
    {TOKEN_EVENT_SYNC,        32, OPCODE(8, 0xe1), {8, 3}, 0},                                     \
    {TOKEN_UNKNOWN,            4, OPCODE(0, 0),    {0, 0}, 0}

#define RULES_OF_GFX10_AND_GFX11                                                                   \
    {TOKEN_INSTRUCTION,       20, OPCODE(3, 0x2),  {4, 3}, 0},                                     \
    {TOKEN_WAVE_ALLOC,        20, OPCODE(5, 0x05), {5, 3}, 0},                                     \
    {TOKEN_SHADER_DATA,       52, OPCODE(5, 0x06), {5, 3}, 0},                                     \
    {TOKEN_SHADER_DATA_SHORT, 28, OPCODE(5, 0x16), {5, 3}, 0},                                     \
    {TOKEN_WAVE_START,        48, OPCODE(5, 0x1c), {5, 2}, 0},                                     \
    {TOKEN_NEW_PC,            64, OPCODE(7, 0x21), {8, 3}, 0}

static const struct token_rule gfx10_rules[] = {
    {TOKEN_LONG_DELAY,        64, OPCODE_AND(7, 0x01, 14, 2, 1), {16, 48}, 0},
    {TOKEN_TIMESTAMP,         64, OPCODE(7, 0x01),               {0, 0},   0},
    {TOKEN_COUNTERS,          64, OPCODE(7, 0x31),               {7, 2},   0},
    {TOKEN_LOST,              24, OPCODE_AND(7, 0x51, 16, 1, 1), {7, 9},   0},
    RULES_OF_GFX10_AND_GFX11,
    RULES_FROM_GFX10_ON,
};

static const struct token_rule gfx11_rules[] = {
    {TOKEN_TIMESTAMP,         48, OPCODE_AND(7, 0x01, 9, 1, 1),  {0, 0},   0},
    {TOKEN_LOST,              48, OPCODE_AND(7, 0x01, 8, 1, 1),  {12, 36}, 0},
    {TOKEN_LONG_DELAY,        48, OPCODE(7, 0x01),               {12, 36}, 0},
    {TOKEN_COUNTERS,          48, OPCODE(7, 0x31),               {7, 2},   0},
    RULES_OF_GFX10_AND_GFX11,
    RULES_FROM_GFX10_ON,
};

static const struct token_rule gfx12_rules[] = {
    {TOKEN_TIMESTAMP,         64, OPCODE_AND(7, 0x01, 7, 1, 1),  {0, 0},   0},
    {TOKEN_LOST,              64, OPCODE_AND(7, 0x01, 8, 1, 1),  {12, 52}, 0},
    {TOKEN_LONG_DELAY,        64, OPCODE(7, 0x01),               {12, 52}, 0},
    {TOKEN_COUNTERS,          48, OPCODE(7, 0x31),               {7, 2},   0},
    {TOKEN_INSTRUCTION,       20, OPCODE(3, 0x2),                {3, 3},   0},
    {TOKEN_WAVE_ALLOC,        24, OPCODE(5, 0x05),               {5, 3},   0},
    {TOKEN_SHADER_DATA,       56, OPCODE(7, 0x06),               {7, 3},   0},
    {TOKEN_SHADER_DATA_SHORT, 32, OPCODE(7, 0x46),               {7, 3},   0},
    {TOKEN_EXEC_COUNT,        24, OPCODE(7, 0x66),               {7, 3},   0},
    {TOKEN_EXEC_COUNT,        48, OPCODE(6, 0x16),               {6, 3},   0},
    {TOKEN_WAVE_START,        48, OPCODE_AND(5, 0x1c, 32, 1, 1), {5, 2},   0}, /* With VGPRs and LDS. */
    {TOKEN_WAVE_START,        40, OPCODE(5, 0x1c),               {5, 2},   0}, /* With the workgroup. */
    {TOKEN_NEW_PC,            72, OPCODE(7, 0x21),               {8, 3},   0},
    RULES_FROM_GFX10_ON,
};

#define WAVE_FIELDS_OF_GFX9 {.array = {5, 1}, .cu = {6, 4}, .simd = {14, 2}, .slot = {10, 4}}

#define WAVES_OF_GFX10_AND_GFX11                                                                   \
    .wave_start = {.array = {7, 1}, .cu = {10, 3}, .simd = {8, 2}, .slot = {13, 5}},               \
    .wave_end   = {.array = {8, 1}, .cu = {11, 3}, .simd = {9, 2}, .slot = {15, 5}}

#define WAVES_OF_GFX12                                                                             \
    .wave_start = {.array = {7, 1}, .cu = {10, 4}, .simd = {8, 2}, .slot = {15, 5}},               \
    .wave_end   = {.array = {8, 1}, .cu = {11, 4}, .simd = {9, 2}, .slot = {15, 5}}

static const struct token_format formats[GPU_GENERATION_COUNT] = {
    [GPU_GFX9]    = {gfx9_rules,  4, WAVE_FIELDS_OF_GFX9, WAVE_FIELDS_OF_GFX9, {5, 4}},
    [GPU_GFX10]   = {gfx10_rules, 1, WAVES_OF_GFX10_AND_GFX11, {7, 4}},
    [GPU_GFX10_3] = {gfx10_rules, 1, WAVES_OF_GFX10_AND_GFX11, {7, 4}},
    [GPU_GFX11]   = {gfx11_rules, 1, WAVES_OF_GFX10_AND_GFX11, {7, 4}},
    [GPU_GFX11_5] = {gfx11_rules, 1, WAVES_OF_GFX10_AND_GFX11, {7, 4}},
    [GPU_GFX12]   = {gfx12_rules, 1, WAVES_OF_GFX12, {7, 4}},
};

// clang-format on

const struct token_format *token_format_of(enum gpu_generation generation)
{
    return &formats[generation];
}
