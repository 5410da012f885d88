/* Turns the instruction tokens of the detailed unit into steps: what kind of instruction each wave ran, and when. The
 * times follow the rules of ROCm's rocprof-trace-decoder, so that they equal the figures of AMD's tools. */
#pragma once

#include "common/array.h"
#include "decode/tokens.h"

/* GFX9 traces 16 slots on each of four SIMDs, and later chips 32 on one. */
#define STEP_SLOTS 64

#define STEP_TOKEN_KINDS                                                                                            \
    (TOKEN_KIND_BIT(TOKEN_INSTRUCTION) | TOKEN_KIND_BIT(TOKEN_VALU_INSTRUCTION) | TOKEN_KIND_BIT(TOKEN_IMMEDIATE) | \
     TOKEN_KIND_BIT(TOKEN_IMMEDIATE_MASK) | TOKEN_KIND_BIT(TOKEN_ISSUE))
#define STEP_TIMING_TOKEN_KINDS (TOKEN_KIND_BIT(TOKEN_WAVE_READY) | TOKEN_KIND_BIT(TOKEN_NEW_PC))

enum step_kind {
    STEP_NONE, /* No instruction of this wave, or one whose kind is still to come. */
    STEP_SCALAR,
    STEP_SCALAR_MEMORY,
    STEP_VECTOR,
    STEP_VECTOR_MEMORY,
    STEP_LDS,
    STEP_EXPORT,
    STEP_BRANCH_TAKEN,
    STEP_BRANCH_NOT_TAKEN,
    STEP_JUMP, /* To `target`. */
    STEP_MESSAGE,
    STEP_IMMEDIATE, /* A wait, or anything else that needs no execution unit. */
    STEP_END,
    STEP_RESUME, /* No instruction: the wave goes on at `target` after a trap or a context switch. */
};

struct step {
    uint64_t time;   /* Of the first attempt to issue it. */
    uint64_t target; /* 0 until its token has come. */
    uint32_t clocks, stall_clocks;
    enum step_kind kind;
};

struct step_slot {
    ARRAY(struct step) steps; /* Those not handed over yet. */
    size_t undecided;         /* GFX9: how many of the last are issued, and wait for their kind. */
    uint64_t stalled_since;
    uint32_t count;
    bool is_running, is_in_trap, is_stalled, waits_at_barrier;
};

/* Gets a slot's steps in order and in batches. A wave's last batch comes before the next wave begins in its slot. */
typedef void step_listener(void *user, unsigned slot, const struct step *steps, size_t count);

struct step_reader {
    enum gpu_generation generation;
    step_listener *listener; /* NULL if steps are only counted. */
    void *user;
    bool ran_out_of_memory;
    bool barrier_waits_are_silent;  /* GFX12, if its header says so. */
    uint64_t issue_phase;           /* GFX9. */
    uint8_t kind_of_operation[256]; /* From GFX10 on. */
    uint32_t clocks_of_operation[256];
    struct step_slot slots[STEP_SLOTS];
};

void step_reader_init(struct step_reader *reader, enum gpu_generation generation, step_listener *listener, void *user);

/* Hands over what is left. */
void step_reader_finish(struct step_reader *reader);

static inline unsigned step_slot_of(enum gpu_generation generation, unsigned simd, unsigned wave_slot)
{
    return generation == GPU_GFX9 ? simd * 16 + wave_slot : wave_slot;
}

void step_reader_begin_wave(struct step_reader *reader, unsigned index);

/* Returns how many instructions the wave ran. */
uint32_t step_reader_end_wave(struct step_reader *reader, unsigned index, uint64_t time);

/* Takes a header, or a token of STEP_TOKEN_KINDS or STEP_TIMING_TOKEN_KINDS. */
void step_reader_feed(struct step_reader *reader, const struct token *token);
