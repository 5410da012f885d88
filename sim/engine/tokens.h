/* Thread-trace tokens in the hardware's encodings. Times are shader clocks since the start, and never go back. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define TRACE_LINE_BYTES 32
#define BANK_COUNTERS 4

struct token_writer {
    unsigned engine;
    uint8_t *buffer; /* NULL makes a writer that produces nothing. */
    uint64_t capacity_bytes;
    uint64_t produced_nibbles;                      /* Goes on counting once the buffer is full. */
    uint64_t origin_nibbles;                        /* Those of them that came before this buffer. */
    void (*when_full)(struct token_writer *writer); /* May give it another. May be NULL. */
    uint64_t time;                                  /* As a decoder has it after the last token. */
};

/* In the order of the hardware's wave-type masks. */
enum stage {
    STAGE_PIXEL = 0,
    STAGE_VERTEX = 1,
    STAGE_GEOMETRY = 2,
    STAGE_COMPUTE = 6,
};

struct wave {
    unsigned array, cu, simd, slot;
    enum stage stage;
    bool from_compute_ring;
};

/* USERDATA_2 and USERDATA_3, which carry RGP's markers. */
bool is_marker_register(uint32_t address);

/* `detailed` is the place chosen for instruction tokens. */
void tokens_header(struct token_writer *writer, struct wave detailed);

void tokens_wave(struct token_writer *writer, uint64_t time, struct wave wave, bool starts);
void tokens_instruction(struct token_writer *writer, uint64_t time, struct wave wave);
void tokens_compute_register(struct token_writer *writer, bool from_compute_ring, uint32_t address, uint32_t value);
void tokens_counters(struct token_writer *writer, uint64_t time, unsigned cu, unsigned bank,
                     const uint32_t counts[BANK_COUNTERS]);
void tokens_userdata(struct token_writer *writer, uint64_t time, bool from_compute_ring, uint32_t address,
                     uint32_t value);
void tokens_event(struct token_writer *writer, uint64_t time, bool from_compute_ring, unsigned event);

/* Register tokens that mean nothing and take no time. The size is rounded up to 8 bytes. */
void tokens_filler(struct token_writer *writer, uint64_t size_bytes);

/* Says that some were dropped here. */
void tokens_lost(struct token_writer *writer);

void tokens_end_line(struct token_writer *writer);
