/* Runs a fuzz target without libFuzzer, on the same damaged copies of its seed every time. */
#include "tests/fuzz/target.h"

#include <stdlib.h>
#include <string.h>

#define ROUNDS 20000

int main(void)
{
    unsigned short state[3] = {1, 2, 3};
    uint32_t *words = calloc(fuzz_seed_words, sizeof(uint32_t));
    if (!words)
        return 1;
    for (int round = 0; round < ROUNDS; round++) {
        memcpy(words, fuzz_seed, fuzz_seed_words * sizeof(uint32_t));
        for (int damage = round % 5; damage > 0; damage--) {
            uint32_t *word = &words[nrand48(state) % fuzz_seed_words];
            *word = nrand48(state) % 4 ? *word ^ 1u << nrand48(state) % 32 : words[nrand48(state) % fuzz_seed_words];
        }
        size_t count = round % 3 ? fuzz_seed_words : nrand48(state) % fuzz_seed_words;
        LLVMFuzzerTestOneInput((const uint8_t *)words, count * sizeof(uint32_t));
    }
    free(words);
    return 0;
}
