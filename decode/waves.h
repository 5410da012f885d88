/* Pairs the starts and ends of one stream's waves, and counts or times their instructions. */
#pragma once

#include "decode/steps.h"
#include "decode/token_fields.h"

#define WAVE_PLACES (32 * 4 * 32) /* CUs, SIMDs and slots, as far as a token can count. */
#define NO_STEP_SLOT UINT8_MAX

#define WAVE_TOKEN_KINDS                                                                                \
    (TOKEN_KIND_BIT(TOKEN_WAVE_START) | TOKEN_KIND_BIT(TOKEN_WAVE_END) | TOKEN_KIND_BIT(TOKEN_HEADER) | \
     TOKEN_KIND_BIT(TOKEN_TIMESTAMP))

struct wave {
    uint64_t begin, end;
    uint64_t address; /* Where a compute wave starts, if the reader was given the TOKEN_REGISTERs; or 0. */
    struct wave_origin origin;
    uint32_t instructions;
    uint8_t cu, simd, slot;
    uint8_t step_slot; /* NO_STEP_SLOT outside the detailed unit. */
    bool is_running;
    uint32_t event, row; /* For the listener to keep its own numbers in. */
};

struct wave_listener {
    void *user;
    void (*started)(void *user, struct wave *wave);
    void (*ended)(void *user, const struct wave *wave); /* These two may be NULL. */
    step_listener *stepped;
};

struct wave_reader {
    enum gpu_generation generation;
    struct wave_listener listener;
    struct detailed_place detailed;
    uint64_t ends_without_start, starts_without_end;
    uint32_t running_count;
    uint32_t program[TOKEN_PIPES][2]; /* COMPUTE_PGM_LO and _HI. */
    struct step_reader steps;
    struct wave waves[WAVE_PLACES];
};

/* `reader` must be zeroed. The stream's header, if it has one, overrides `detailed_cu`. */
void wave_reader_init(struct wave_reader *reader, enum gpu_generation generation, unsigned detailed_cu,
                      struct wave_listener listener);

/* Ends the waves that still run at the time of the stream's last token. */
void wave_reader_finish(struct wave_reader *reader, uint64_t time);

/* Needs the tokens of WAVE_TOKEN_KINDS. It uses TOKEN_REGISTERs and the step reader's kinds, and ignores others. */
void wave_reader_feed(struct wave_reader *reader, const struct token *token);
