#include "decode/step_slots.h"

#include <stdlib.h>
#include <string.h>

/* Later tokens still change a step: its kind, its length and its target all come after it. */
#define BATCH_STEPS 512
#define HELD_STEPS 64

void step_reader_init(struct step_reader *reader, enum gpu_generation generation, step_listener *listener, void *user)
{
    *reader = (struct step_reader){.generation = generation, .listener = listener, .user = user};
    rdna_steps_set_up(reader, 0);
}

static void hand_over(struct step_reader *reader, struct step_slot *slot, size_t count)
{
    if (!count)
        return;
    reader->listener(reader->user, slot - reader->slots, slot->steps.items, count);
    slot->steps.count -= count;
    memmove(slot->steps.items, slot->steps.items + count, slot->steps.count * sizeof(struct step));
    slot->undecided = slot->undecided < slot->steps.count ? slot->undecided : slot->steps.count;
}

void step_reader_finish(struct step_reader *reader)
{
    for (struct step_slot *slot = reader->slots; slot < reader->slots + STEP_SLOTS; slot++) {
        hand_over(reader, slot, slot->steps.count);
        free(slot->steps.items);
    }
}

void step_add(struct step_reader *reader, struct step_slot *slot, struct step step)
{
    if (slot->steps.count == BATCH_STEPS)
        hand_over(reader, slot, BATCH_STEPS - HELD_STEPS);
    if (slot->steps.count < slot->steps.capacity || ARRAY_RESERVE(&slot->steps, BATCH_STEPS))
        slot->steps.items[slot->steps.count++] = step;
    else
        reader->ran_out_of_memory = true;
}

void step_set_target(struct step_slot *slot, uint64_t address)
{
    struct step *oldest = NULL;
    for (size_t i = slot->steps.count; i-- && slot->steps.count - i <= HELD_STEPS && !slot->steps.items[i].target;)
        if (slot->steps.items[i].kind == STEP_JUMP || slot->steps.items[i].kind == STEP_RESUME)
            oldest = &slot->steps.items[i];
    if (oldest)
        oldest->target = address;
}

void step_reader_begin_wave(struct step_reader *reader, unsigned index)
{
    /* Not at the last wave's end, since a jump's target can come after that. */
    struct step_slot *slot = &reader->slots[index];
    hand_over(reader, slot, slot->steps.count);
    *slot = (struct step_slot){.steps = slot->steps, .is_running = true};
}

uint32_t step_reader_end_wave(struct step_reader *reader, unsigned index, uint64_t time)
{
    struct step_slot *slot = &reader->slots[index];
    if (reader->generation != GPU_GFX9 && slot->count && !slot->is_in_trap)
        rdna_steps_end_wave(reader, slot, time);
    slot->is_running = false;
    return slot->count;
}

void step_reader_feed(struct step_reader *reader, const struct token *token)
{
    if (reader->generation == GPU_GFX9)
        vega_steps_feed(reader, token);
    else
        rdna_steps_feed(reader, token);
}
