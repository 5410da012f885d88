/* From GFX10 on, one token tells that an instruction has issued, and its kind. The operations' numbers and lengths are
 * from ROCm's rocprof-trace-decoder, gfx{10,11,12}wave.cpp. */
#include "decode/step_slots.h"
#include "decode/token_fields.h"
#include "decode/token_formats.h"

#include <sys/param.h>

enum {
    OP_TRAP = 6,
    OP_RETURN_FROM_TRAP = 117,
};

enum generations {
    ON_10 = 1 << GPU_GFX10 | 1 << GPU_GFX10_3,
    ON_11 = 1 << GPU_GFX11 | 1 << GPU_GFX11_5,
    ON_12 = 1 << GPU_GFX12,
    ON_ALL = ON_10 | ON_11 | ON_12,
};

enum length_rule {
    FIXED,
    RISING,  /* One more clock for each number after the first. */
    DOUBLES, /* Times the chip's clocks for a 64-bit float. */
    DERATED_DOUBLES,
};

// clang-format off

/* A number with no row is no step: most of them are another SIMD's use of a shared unit. */
static const struct operation {
    uint8_t first, last, generations, kind, clocks, rule;
} operations[] = {
    {  0,   0, ON_ALL,        STEP_SCALAR,            1, FIXED},
    {  1,   2, ON_ALL,        STEP_SCALAR_MEMORY,     1, FIXED},
    {  3,   3, ON_ALL,        STEP_BRANCH_TAKEN,      1, FIXED},
    {  4,   4, ON_ALL,        STEP_BRANCH_NOT_TAKEN,  1, FIXED},
    {  5,   5, ON_ALL,        STEP_JUMP,              1, FIXED},
    {  7,   7, ON_ALL,        STEP_SCALAR,            1, FIXED},
    {  9,   9, ON_ALL,        STEP_MESSAGE,           1, FIXED},
    { 10,  10, ON_10 | ON_12, STEP_VECTOR,            1, FIXED},
    { 10,  10, ON_11,         STEP_VECTOR,            1, DOUBLES},
    { 11,  11, ON_ALL,        STEP_VECTOR,            4, FIXED},
    { 12,  13, ON_ALL,        STEP_VECTOR,            1, RISING},
    { 14,  14, ON_ALL,        STEP_VECTOR,            4, FIXED},
    { 15,  15, ON_10 | ON_12, STEP_VECTOR,           16, FIXED},
    { 15,  15, ON_11,         STEP_VECTOR,            1, DOUBLES},
    { 16,  17, ON_10,         STEP_VECTOR,            1, DOUBLES},
    { 16,  17, ON_11,         STEP_VECTOR,            1, FIXED},
    { 18,  18, ON_ALL,        STEP_VECTOR,            1, FIXED},
    { 19,  19, ON_ALL,        STEP_IMMEDIATE,         1, FIXED}, /* A barrier. */
    { 20,  21, ON_ALL,        STEP_EXPORT,            1, FIXED},
    { 28,  32, ON_11 | ON_12, STEP_VECTOR_MEMORY,     2, RISING},
    { 33,  34, ON_11 | ON_12, STEP_VECTOR_MEMORY,     1, RISING},
    { 35,  40, ON_11 | ON_12, STEP_VECTOR_MEMORY,     1, RISING},
    { 30,  34, ON_10,         STEP_VECTOR_MEMORY,     1, RISING},
    { 35,  35, ON_10,         STEP_VECTOR_MEMORY,     1, FIXED},
    { 36,  40, ON_10,         STEP_VECTOR_MEMORY,     1, RISING},
    { 41,  41, ON_ALL,        STEP_LDS,               1, FIXED},
    { 42,  46, ON_ALL,        STEP_LDS,               1, RISING},
    { 47,  48, ON_ALL,        STEP_VECTOR_MEMORY,     1, RISING},
    { 49,  54, ON_ALL,        STEP_VECTOR_MEMORY,     1, RISING},
    { 55,  66, ON_ALL,        STEP_VECTOR_MEMORY,     1, RISING},
    { 68,  71, ON_ALL,        STEP_VECTOR_MEMORY,     1, RISING},
    { 72,  78, ON_ALL,        STEP_VECTOR_MEMORY,     2, RISING},
    {103, 104, ON_ALL,        STEP_VECTOR_MEMORY,     8, RISING},
    {105, 106, ON_ALL,        STEP_VECTOR_MEMORY,    11, RISING},
    {110, 111, ON_ALL,        STEP_LDS,               1, FIXED},
    {112, 114, ON_ALL,        STEP_SCALAR,            1, FIXED},
    {115, 116, ON_11 | ON_12, STEP_VECTOR,            1, RISING},
    {118, 118, ON_11 | ON_12, STEP_LDS,               6, FIXED},
    {121, 121, ON_12,         STEP_LDS,              10, FIXED},
    {122, 122, ON_12,         STEP_MESSAGE,           1, FIXED},
    {135, 137, ON_12,         STEP_SCALAR,            1, FIXED},
    {138, 138, ON_12,         STEP_MESSAGE,           1, FIXED},
    {140, 140, ON_12,         STEP_VECTOR,            8, FIXED},
    {141, 141, ON_12,         STEP_VECTOR,           16, FIXED},
    {142, 142, ON_12,         STEP_VECTOR,           32, FIXED},
    {143, 143, ON_12,         STEP_VECTOR,           64, FIXED},
    {146, 146, ON_12,         STEP_VECTOR,            1, DOUBLES},
    {147, 147, ON_12,         STEP_VECTOR,            1, DERATED_DOUBLES},
    {150, 151, ON_12,         STEP_SCALAR_MEMORY,     1, FIXED},
    {152, 152, ON_12,         STEP_SCALAR,            3, FIXED},
    {153, 153, ON_12,         STEP_VECTOR,            1, FIXED},
    {155, 155, ON_12,         STEP_SCALAR,            2, FIXED},
    {156, 156, ON_12,         STEP_SCALAR,            5, FIXED},
    {222, 255, ON_12,         STEP_VECTOR_MEMORY,     1, RISING},
};

// clang-format on

void rdna_steps_set_up(struct step_reader *reader, uint64_t header_bits)
{
    reader->barrier_waits_are_silent = reader->generation == GPU_GFX12 && BITS(header_bits, 59, 1);
    uint32_t doubles = 1 << MAX(BITS(header_bits, 28, reader->generation < GPU_GFX11 ? 4 : 3), 1) >> 1;
    for (const struct operation *row = operations; row < operations + ARRAY_LENGTH(operations); row++) {
        if (!(row->generations >> reader->generation & 1))
            continue;
        uint32_t factor = row->rule == DOUBLES           ? doubles
                          : row->rule == DERATED_DOUBLES ? doubles << BITS(header_bits, 33, 3)
                                                         : 1;
        for (unsigned number = row->first; number <= row->last; number++) {
            reader->kind_of_operation[number] = row->kind;
            reader->clocks_of_operation[number] =
                row->clocks * factor + (row->rule == RISING ? number - row->first : 0);
        }
    }
}

/* Before GFX12 a barrier's token comes as the wave arrives, and the wait ends with whatever the wave does next. */
static void leave_barrier(struct step_slot *slot, uint64_t time)
{
    if (slot->waits_at_barrier && last_step(slot))
        last_step(slot)->clocks = clocks_between(last_step(slot)->time, time);
    slot->waits_at_barrier = false;
}

static void time_step(struct step_reader *reader, struct step_slot *slot, struct step step)
{
    leave_barrier(slot, step.time);
    /* The token of a wait comes as it ends. */
    if (step.kind == STEP_IMMEDIATE && last_step(slot))
        step.stall_clocks = clocks_between(step_end(last_step(slot)), step.time);
    else if (step.kind != STEP_IMMEDIATE && slot->is_stalled)
        step.stall_clocks = clocks_between(slot->stalled_since, step.time);
    slot->is_stalled = false;
    step.time -= step.stall_clocks;
    step.clocks += step.stall_clocks;
    step_add(reader, slot, step);
}

static inline void issue(struct step_reader *reader, unsigned index, uint64_t time, enum step_kind kind,
                         uint32_t clocks)
{
    struct step_slot *slot = &reader->slots[index];
    if (!slot->is_running || slot->is_in_trap)
        return;
    slot->count++;
    if (reader->listener)
        time_step(reader, slot, (struct step){.time = time, .clocks = clocks, .kind = kind});
}

static void read_operation(struct step_reader *reader, const struct token *token)
{
    bool is_gfx12 = reader->generation == GPU_GFX12;
    uint64_t fields = token->bits >> (is_gfx12 ? 6 : 7);
    unsigned second_half = BITS(fields, 0, 1), index = BITS(fields, 1, 5), number = BITS(fields, 6, 8);
    struct step_slot *slot = &reader->slots[index];
    enum step_kind kind = reader->kind_of_operation[number];
    if (kind != STEP_NONE) {
        issue(reader, index, token->time, kind, reader->clocks_of_operation[number] << second_half);
        slot->waits_at_barrier = kind == STEP_IMMEDIATE && !is_gfx12;
    } else if (number == OP_TRAP || number == OP_RETURN_FROM_TRAP) {
        slot->is_in_trap = number == OP_TRAP;
        if (reader->listener && slot->is_running && !slot->is_in_trap)
            step_add(reader, slot, (struct step){.time = token->time, .kind = STEP_RESUME});
    }
}

void rdna_steps_feed(struct step_reader *reader, const struct token *token)
{
    uint64_t bits = token->bits;
    if (token->kind == TOKEN_VALU_INSTRUCTION) {
        issue(reader, BITS(bits, 7, 5), token->time, STEP_VECTOR, 1 << BITS(bits, 6, 1));
    } else if (token->kind == TOKEN_INSTRUCTION) {
        read_operation(reader, token);
    } else if (token->kind == TOKEN_IMMEDIATE) {
        issue(reader, BITS(bits, 7, 5), token->time, STEP_IMMEDIATE, 1);
    } else if (token->kind == TOKEN_IMMEDIATE_MASK) {
        for (unsigned waves = BITS(bits, 8, 16); waves; waves &= waves - 1)
            issue(reader, __builtin_ctz(waves), token->time, STEP_IMMEDIATE, 1);
    } else if (token->kind == TOKEN_WAVE_READY) {
        /* These waves could have issued in the clock before, and were passed over. */
        for (unsigned waves = BITS(bits, 8, 16); waves; waves &= waves - 1) {
            struct step_slot *slot = &reader->slots[__builtin_ctz(waves)];
            slot->is_stalled = true;
            slot->stalled_since = MAX(token->time, 1) - 1;
            leave_barrier(slot, MAX(token->time, 2) - 2);
        }
    } else if (token->kind == TOKEN_NEW_PC) {
        step_set_target(&reader->slots[BITS(bits, 11, 5)], token_new_pc(token));
    } else if (token->kind == TOKEN_HEADER) {
        rdna_steps_set_up(reader, bits);
    }
}

/* s_endpgm has no token of its own. */
void rdna_steps_end_wave(struct step_reader *reader, struct step_slot *slot, uint64_t time)
{
    slot->count++;
    if (!last_step(slot))
        return;
    leave_barrier(slot, time);
    uint64_t from = MIN(step_end(last_step(slot)), time);
    step_add(reader, slot, (struct step){.time = from, .clocks = clocks_between(from, time), .kind = STEP_END});
}
