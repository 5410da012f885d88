/* What each fuzz target provides. A target aborts where a promise is broken. */
#pragma once

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes);

/* A sound input, for the seeded driver to damage. */
extern const uint32_t fuzz_seed[];
extern const size_t fuzz_seed_words;
