#include "decode/waves.h"

void wave_reader_init(struct wave_reader *reader, enum gpu_generation generation, unsigned detailed_cu,
                      struct wave_listener listener)
{
    reader->generation = generation;
    reader->listener = listener;
    reader->detailed = (struct detailed_place){detailed_cu, generation == GPU_GFX9 ? 0xf : 1};
    step_reader_init(&reader->steps, generation, listener.stepped, listener.user);
}

static struct wave *wave_at(struct wave_reader *reader, const struct token *token)
{
    return &reader->waves[(token->cu * 4 + token->simd) * 32 + token->slot];
}

static void end_wave(struct wave_reader *reader, struct wave *wave, uint64_t time)
{
    /* GFX9's time can step back. */
    wave->end = time > wave->begin ? time : wave->begin;
    wave->is_running = false;
    reader->running_count--;
    if (wave->step_slot != NO_STEP_SLOT)
        wave->instructions = step_reader_end_wave(&reader->steps, wave->step_slot, wave->end);
    if (reader->listener.ended)
        reader->listener.ended(reader->listener.user, wave);
}

static void start_wave(struct wave_reader *reader, const struct token *token)
{
    struct wave *wave = wave_at(reader, token);
    struct wave_origin origin = token_wave_origin(reader->generation, token);
    if (wave->is_running && origin.is_context_switch) {
        if (wave->step_slot != NO_STEP_SLOT)
            reader->steps.slots[wave->step_slot].is_in_trap = true;
        return;
    }
    if (wave->is_running) {
        reader->starts_without_end++;
        end_wave(reader, wave, token->time);
    }

    const uint32_t *program = reader->program[origin.pipe];
    uint64_t address = (program[0] | (uint64_t)program[1] << 32) * CODE_ALIGN_BYTES & GPU_ADDRESS_MASK;
    bool is_detailed = token->cu == reader->detailed.cu && (reader->detailed.simd_mask >> token->simd & 1);
    *wave = (struct wave){
        .begin = token->time,
        .address = origin.stage == STAGE_CS && !origin.is_context_switch ? address : 0,
        .origin = origin,
        .cu = token->cu,
        .simd = token->simd,
        .slot = token->slot,
        .step_slot = is_detailed ? step_slot_of(reader->generation, token->simd, token->slot) : NO_STEP_SLOT,
        .is_running = true,
    };
    reader->running_count++;
    if (is_detailed) {
        step_reader_begin_wave(&reader->steps, wave->step_slot);
        reader->steps.slots[wave->step_slot].is_in_trap = origin.is_context_switch;
    }
    reader->listener.started(reader->listener.user, wave);
}

void wave_reader_feed(struct wave_reader *reader, const struct token *token)
{
    struct detailed_place place;
    struct compute_write write;
    if (TOKEN_KIND_BIT(token->kind) & (STEP_TOKEN_KINDS | STEP_TIMING_TOKEN_KINDS)) {
        step_reader_feed(&reader->steps, token);
    } else if (token->kind == TOKEN_WAVE_START) {
        start_wave(reader, token);
    } else if (token->kind == TOKEN_WAVE_END) {
        if (wave_at(reader, token)->is_running)
            end_wave(reader, wave_at(reader, token), token->time);
        else
            reader->ends_without_start++;
    } else if (token->kind == TOKEN_REGISTER) {
        if (token_compute_write(reader->generation, token, &write) &&
            (write.index == COMPUTE_PGM_LO || write.index == COMPUTE_PGM_HI))
            reader->program[write.pipe][write.index == COMPUTE_PGM_HI] = write.value;
    } else if (token_detailed_place(reader->generation, token, &place)) {
        reader->detailed = place;
        step_reader_feed(&reader->steps, token);
    }
}

void wave_reader_finish(struct wave_reader *reader, uint64_t time)
{
    for (struct wave *wave = reader->waves; reader->running_count; wave++) {
        if (!wave->is_running)
            continue;
        reader->starts_without_end++;
        /* It has not reached its last instruction. */
        if (wave->step_slot != NO_STEP_SLOT)
            reader->steps.slots[wave->step_slot].is_in_trap = true;
        end_wave(reader, wave, time);
    }
    step_reader_finish(&reader->steps);
}
