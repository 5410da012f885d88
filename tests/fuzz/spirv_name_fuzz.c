#include "common/spirv_name.h"
#include "tests/fuzz/target.h"

#include <stdlib.h>
#include <string.h>

/* A header, then OpEntryPoint, OpString "a/b.c", OpSource, OpName "blur" and OpTypeVoid. */
const uint32_t fuzz_seed[] = {0x07230203, 0x10000, 0, 9,   0, 0x4000f, 5, 4,          0x6d, 0x40007, 1, 0x2e622f61,
                              0x63,       0x40003, 2, 450, 1, 0x40005, 4, 0x72756c62, 0,    0x20013, 2};
const size_t fuzz_seed_words = sizeof(fuzz_seed) / sizeof(fuzz_seed[0]);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes)
{
    /* Of the exact size, so that a sanitizer sees any read past the end. */
    size_t count = size_bytes / sizeof(uint32_t);
    uint32_t *words = count ? malloc(count * sizeof(uint32_t)) : NULL;
    if (!words)
        return 0;
    memcpy(words, data, count * sizeof(uint32_t));
    char name[8];
    memset(name, '?', sizeof(name));
    spirv_name(words, count, name, sizeof(name));
    if (!memchr(name, 0, sizeof(name)))
        abort();
    free(words);
    return 0;
}
