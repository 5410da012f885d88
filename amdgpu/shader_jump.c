#include "amdgpu/shader_jump.h"

#include "gpu/field.h"

/* The SOP1 encoding. */
#define SOP1 0xbe800000u
#define SOP1_DESTINATION 0x007f0000u
#define SOP1_OPCODE 0x0000ff00u
#define SOP1_SOURCE 0x000000ffu
#define REGISTER_PAIR 0x7eu
#define SGPR_COUNT 106

/* The first word of the SMEM encoding. */
#define SMEM_DATA 0x00001fc0u
#define SMEM_BASE_PAIR 0x0000003fu

#define SHORT_BRANCH_WORDS 0x8000
#define PROLOG_TAIL_WORDS 3 /* The jump, and what ends the wave after it. */

/* s_load_dwordx2, with which a prolog that has a table of divisors gets its target. */
static bool loads_pair(enum gpu_generation generation, uint32_t word)
{
    uint32_t load = generation >= GPU_GFX12 ? 0xf4002000u : generation >= GPU_GFX10 ? 0xf4040000u : 0xc0060000u;
    return (word & ~(SMEM_DATA | SMEM_BASE_PAIR)) == load;
}

/* Follows the copies that led to the register, from the last to the first. */
static struct shader_jump origin_of(enum gpu_generation generation, const uint32_t *code, size_t before, uint32_t sgpr)
{
    uint32_t move = generation == GPU_GFX10 || generation == GPU_GFX10_3 ? 3 : 0, move_pair = move + 1;
    bool through_memory = false;
    while (before--) {
        uint32_t word = code[before], source = FIELD_OF(SOP1_SOURCE, word);
        if (!through_memory && loads_pair(generation, word) && FIELD_OF(SMEM_DATA, word) == sgpr) {
            sgpr = 2 * FIELD_OF(SMEM_BASE_PAIR, word);
            through_memory = true;
        }
        uint32_t target = FIELD_OF(SOP1_DESTINATION, word), opcode = FIELD_OF(SOP1_OPCODE, word);
        if ((word & ~(SOP1_DESTINATION | SOP1_OPCODE | SOP1_SOURCE)) != SOP1 || source >= SGPR_COUNT)
            continue;
        if ((opcode == move && target == sgpr) || (opcode == move_pair && target == (sgpr & ~1u)))
            sgpr = source + (sgpr - target);
    }
    return (struct shader_jump){true, sgpr, through_memory};
}

static uint32_t set_pc(enum gpu_generation generation)
{
    return SOP1 | FIELD(SOP1_OPCODE, generation >= GPU_GFX11 ? 0x48 : generation >= GPU_GFX10 ? 0x20 : 0x1d);
}

/* Looks for s_setpc_b64. A shader also uses that for a branch, but only across more than 128 KiB. */
struct shader_jump shader_jump_find(enum gpu_generation generation, const uint32_t *code, size_t word_count)
{
    size_t first = word_count < SHORT_BRANCH_WORDS ? 0 : word_count - 1;
    for (size_t at = word_count; at-- > first;)
        if ((code[at] & ~REGISTER_PAIR) == set_pc(generation))
            return origin_of(generation, code, at, code[at] & REGISTER_PAIR);
    return (struct shader_jump){0};
}

/* RADV 26.1 calls with s_swappc_b64, the next opcode. Many literals near -0.25 look like that, so only the end counts.
 */
bool shader_is_ray_prolog(enum gpu_generation generation, const uint32_t *code, size_t word_count)
{
    uint32_t swap_pc = set_pc(generation) + FIELD(SOP1_OPCODE, 1);
    for (size_t at = word_count; at-- && at + PROLOG_TAIL_WORDS >= word_count;)
        if ((code[at] & ~REGISTER_PAIR) == set_pc(generation) ||
            (code[at] & ~(FIELD(SOP1_DESTINATION, REGISTER_PAIR) | REGISTER_PAIR)) == swap_pc)
            return true;
    return false;
}
