#include "tests/fuzz/loading.h"
#include "tests/fuzz/released_seed.h"

SEED_FROM_RELEASED_CAPTURE(0, 15104);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes)
{
    /* Without the instructions, whose time would all go to LLVM. */
    fuzz_load(data, size_bytes, NULL,
              MODEL_EVENTS | MODEL_WAVES | MODEL_OCCUPANCY | MODEL_COUNTERS | MODEL_COUNTER_PARTS);
    return 0;
}
