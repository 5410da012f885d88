/* RADV compiles some stages in parts: a vertex prolog, the halves of a merged stage, a pixel epilog. Each part ends in
 * a jump to an address that the driver puts in a user register. */
#pragma once

#include "gpu/generation.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* False if the code runs to its own end. `sgpr` gets the register that held the target's low half at the start. */
bool shader_jump_find(enum gpu_generation generation, const uint32_t *code, size_t word_count, uint32_t *sgpr);
