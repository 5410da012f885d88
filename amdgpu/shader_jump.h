/* RADV compiles some stages in parts: a vertex prolog, the halves of a merged stage, a pixel epilog. Each part ends in
 * a jump to an address that the driver puts in a user register. */
#pragma once

#include "gpu/generation.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct shader_jump {
    bool exists;         /* Otherwise the code runs to its own end. */
    uint32_t sgpr;       /* It held the target's low half at the start, */
    bool through_memory; /* or the low half of the address at which that lies. */
};

struct shader_jump shader_jump_find(enum gpu_generation generation, const uint32_t *code, size_t word_count);

/* For a compute shader: whether it ends by passing on to a ray-tracing stage. */
bool shader_is_ray_prolog(enum gpu_generation generation, const uint32_t *code, size_t word_count);
