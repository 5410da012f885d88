/* What the step readers of GFX9 and of later chips share. */
#pragma once

#include "decode/steps.h"

/* NULL if the slot has none, or has handed them all over. */
static inline struct step *last_step(struct step_slot *slot)
{
    return slot->steps.count ? &slot->steps.items[slot->steps.count - 1] : NULL;
}

static inline uint64_t step_end(const struct step *step)
{
    return step->time + step->clocks;
}

/* 0 if `to` is not later. */
static inline uint32_t clocks_between(uint64_t from, uint64_t to)
{
    return to <= from ? 0 : to - from < INT32_MAX ? to - from : INT32_MAX;
}

void step_add(struct step_reader *reader, struct step_slot *slot, struct step step);

/* Gives the address to the oldest jump that lacks one. */
void step_set_target(struct step_slot *slot, uint64_t address);

void vega_steps_feed(struct step_reader *reader, const struct token *token);
void rdna_steps_set_up(struct step_reader *reader, uint64_t header_bits);
void rdna_steps_feed(struct step_reader *reader, const struct token *token);
void rdna_steps_end_wave(struct step_reader *reader, struct step_slot *slot, uint64_t time);
