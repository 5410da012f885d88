/* LLVM's disassembler, loaded at run time. It handles the signals of a crash, so only one may exist at a time. */
#pragma once

#include "common/problem.h"

#include <signal.h>
#include <stddef.h>
#include <stdint.h>

#define DISASSEMBLER_VARIABLE "SQTT_LLVM" /* The library to load, in place of the newest that is installed. */
#define CRASH_SIGNAL_COUNT 4

struct disassembler {
    struct sigaction earlier_actions[CRASH_SIGNAL_COUNT];
    void *contexts[2]; /* For waves of 32 and of 64. */
    size_t (*disassemble)(void *context, const uint8_t *bytes, uint64_t size_bytes, uint64_t address, char *text,
                          size_t text_bytes);
    void (*dispose)(void *context);
};

/* `isa` is a name such as gfx1100. The problem says what to install. Call disassembler_finish whatever the result. */
bool disassembler_init(struct disassembler *disassembler, const char *isa, struct problem *problem);
void disassembler_finish(struct disassembler *disassembler);

/* Returns the first instruction's size. A word that starts none is given as `.long`. `size_bytes` is at least 4. */
size_t disassemble(const struct disassembler *disassembler, bool is_wave64, const uint8_t *code, size_t size_bytes,
                   char *text, size_t text_bytes);
