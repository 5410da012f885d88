/* On GFX9 one token tells which waves of a SIMD issued or stalled, and a later one each instruction's kind. */
#include "decode/step_slots.h"
#include "decode/token_fields.h"
#include "decode/token_formats.h"

#include <string.h>
#include <sys/param.h>

#define ISSUE_CLOCKS 4 /* Each of a CU's four SIMDs gets its turn. */
#define FIRST_PHASE 3  /* As ROCm's decoder first guesses it. */

enum issue_status {
    STATUS_STALLED = 1,
    STATUS_ISSUED = 2,
    STATUS_IMMEDIATE = 3,
};

enum {
    TYPE_PC = 7,
    TYPE_TRAP = 29,
};

/* SQ_THREAD_TRACE_INST_TYPE in Linux 6.12 vega10_enum.h. `lag` is how many clocks after the issue the token leaves its
 * unit. A type with no row is no new instruction: a replay, or the grant of an export. */
static const struct {
    uint8_t kind, lag;
} types[32] = {
    [0] = {STEP_SCALAR_MEMORY, 5},
    [1] = {STEP_SCALAR, 5},
    [2] = {STEP_VECTOR_MEMORY, 0},
    [3] = {STEP_VECTOR_MEMORY, 0},
    [4] = {STEP_VECTOR_MEMORY, 0},
    [5] = {STEP_VECTOR, 2},
    [6] = {STEP_LDS, 1},
    [TYPE_PC] = {STEP_JUMP, 0},
    [8] = {STEP_EXPORT, 1},
    [9] = {STEP_EXPORT, 1},
    [12] = {STEP_BRANCH_TAKEN, 1},
    [13] = {STEP_BRANCH_NOT_TAKEN, 1},
    [14] = {STEP_VECTOR_MEMORY, 0},
    [15] = {STEP_MESSAGE, 1},
    [16] = {STEP_SCALAR_MEMORY, 5},
    [17] = {STEP_SCALAR, 5},
    [18] = {STEP_VECTOR, 2},
    [28] = {STEP_VECTOR, 2},
};

/* A step cannot last past the start of the next. */
static void cut_short(struct step *step, uint64_t time)
{
    if (time >= step_end(step))
        return;
    step->clocks = MAX(clocks_between(step->time, time), ISSUE_CLOCKS);
    step->stall_clocks = MIN(step->stall_clocks, step->clocks);
}

static void time_issue(struct step_reader *reader, struct step_slot *slot, enum issue_status status, uint64_t time)
{
    if (status == STATUS_STALLED) {
        slot->is_stalled = true;
        slot->stalled_since = time;
    } else if (status == STATUS_ISSUED) {
        uint32_t stall_clocks = slot->is_stalled ? clocks_between(slot->stalled_since, time) : 0;
        slot->is_stalled = false;
        step_add(reader, slot, (struct step){.time = time, .stall_clocks = stall_clocks, .kind = STEP_NONE});
        slot->undecided++;
    } else {
        /* The token of a wait comes as it ends. */
        struct step *last = last_step(slot);
        uint64_t from = time;
        if (last && slot->waits_at_barrier) {
            from = MIN(step_end(last) - ISSUE_CLOCKS, time);
            slot->steps.count--;
        } else if (last && last->kind != STEP_NONE) {
            cut_short(last, time);
            from = MIN(step_end(last), time);
        }
        uint32_t clocks = ISSUE_CLOCKS + clocks_between(from, time);
        step_add(reader, slot, (struct step){from, 0, clocks, clocks, STEP_IMMEDIATE});
        slot->undecided += slot->undecided != 0;
    }
}

static void read_issue(struct step_reader *reader, const struct token *token)
{
    struct step_slot *slots = &reader->slots[step_slot_of(GPU_GFX9, BITS(token->bits, 5, 2), 0)];
    for (unsigned statuses = BITS(token->bits, 8, 20); statuses;) {
        unsigned wave = __builtin_ctz(statuses) / 2, status = BITS(statuses, 2 * wave, 2);
        statuses &= ~(3u << 2 * wave);
        struct step_slot *slot = &slots[wave];
        if (!slot->is_running || slot->is_in_trap)
            continue;
        slot->count += status == STATUS_ISSUED || (status == STATUS_IMMEDIATE && !slot->waits_at_barrier);
        if (reader->listener)
            time_issue(reader, slot, status, token->time);
        slot->waits_at_barrier &= status == STATUS_STALLED;
    }
}

/* The wave was held up until the replay, which counts as a stall of the instruction that it repeats. */
static void take_back(struct step_slot *slot, size_t index, uint64_t time)
{
    struct step *steps = slot->steps.items;
    if (index && (steps[index - 1].kind == STEP_VECTOR_MEMORY || steps[index - 1].kind == STEP_SCALAR_MEMORY)) {
        uint32_t more_clocks = clocks_between(step_end(&steps[index - 1]), time + ISSUE_CLOCKS);
        steps[index - 1].clocks += more_clocks;
        steps[index - 1].stall_clocks += more_clocks;
    }
    memmove(&steps[index], &steps[index + 1], (--slot->steps.count - index) * sizeof(*steps));
}

static void decide(struct step_reader *reader, struct step_slot *slot, unsigned type, const struct token *token)
{
    size_t index = slot->steps.count - slot->undecided;
    struct step *steps = slot->steps.items, *step = &steps[index];
    do
        slot->undecided--;
    while (slot->undecided && steps[slot->steps.count - slot->undecided].kind != STEP_NONE);

    /* The turn of the SIMDs is not in the stream. An overlap shows that the guess is wrong, and moves it on. */
    if (slot->steps.count >= 2 && step->time < step_end(&steps[slot->steps.count - 2]))
        reader->issue_phase++;
    if (index)
        cut_short(step - 1, step->time);
    if (types[type].kind == STEP_NONE) {
        take_back(slot, index, token->time);
        return;
    }

    unsigned lag = (FIRST_PHASE + reader->issue_phase + BITS(token->bits, 9, 2)) % ISSUE_CLOCKS + types[type].lag;
    step->kind = types[type].kind;
    step->clocks = ISSUE_CLOCKS + clocks_between(step->time + lag / ISSUE_CLOCKS * ISSUE_CLOCKS, token->time);
    if (index)
        step->stall_clocks = MIN(step->stall_clocks, clocks_between(step_end(step - 1), step->time));
    uint32_t lead_clocks = step->stall_clocks;
    if (step->kind == STEP_MESSAGE) {
        /* A message, such as that of s_endpgm, waits for the wave's earlier work without any token of a stall. */
        step->clocks = ISSUE_CLOCKS;
        lead_clocks = lead_clocks || !index ? lead_clocks : clocks_between(step_end(step - 1), step->time);
    }
    step->time -= lead_clocks;
    step->clocks += lead_clocks;
}

static void read_type(struct step_reader *reader, struct step_slot *slot, const struct token *token)
{
    unsigned type = BITS(token->bits, 11, 5);
    if (!slot->is_running)
        return;
    if (slot->is_in_trap) {
        slot->is_in_trap = type != TYPE_PC;
        if (reader->listener && !slot->is_in_trap)
            step_add(reader, slot, (struct step){.time = token->time, .kind = STEP_RESUME});
        slot->undecided = 0;
        return;
    }
    slot->is_in_trap = type == TYPE_TRAP;
    slot->count -= types[type].kind == STEP_NONE && slot->count;
    if (slot->undecided && !reader->ran_out_of_memory)
        decide(reader, slot, type, token);
    /* A barrier is one instruction, but a message on the way in and a wait until the way out. */
    slot->waits_at_barrier = types[type].kind == STEP_MESSAGE && !slot->undecided;
}

void vega_steps_feed(struct step_reader *reader, const struct token *token)
{
    struct step_slot *slot = &reader->slots[step_slot_of(GPU_GFX9, BITS(token->bits, 9, 2), BITS(token->bits, 5, 4))];
    if (token->kind == TOKEN_ISSUE)
        read_issue(reader, token);
    else if (token->kind == TOKEN_INSTRUCTION)
        read_type(reader, slot, token);
    else if (token->kind == TOKEN_NEW_PC)
        step_set_target(slot, token_new_pc(token));
}
