/* Seeds that are parts of a released capture. */
#pragma once

#include "tests/fuzz/target.h"

#define SEED_FROM_RELEASED_CAPTURE(offset, size_bytes)                                      \
    __asm__(".pushsection .rodata\n.balign 4\n.globl fuzz_seed\nfuzz_seed:\n"               \
            ".incbin \"" RELEASED_CAPTURE "\", " #offset ", " #size_bytes "\n.popsection"); \
    const size_t fuzz_seed_words = (size_bytes) / 4
