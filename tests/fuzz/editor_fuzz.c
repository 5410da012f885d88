/* The input's first word picks the chip and the ring. The rest is the GPU's memory, with an IB at its start. */
#include "common/array.h"
#include "gpu/chip.h"
#include "pm4/editor.h"
#include "tests/fuzz/target.h"

#include <stdlib.h>

#define ANCHORS 0x10000
#define HEADER(opcode, body_dwords) (PM4_TYPE | ((body_dwords)-1) << 16 | (opcode) << 8)
#define ANCHOR(kind, value) HEADER(PM4_COPY_DATA, 5), PM4_COPY_IMMEDIATE, value, 0, ANCHORS + 4 * (kind), 0

/* A chain may loop until the editor's limit, which is slow enough to starve the fuzzer. */
#define MAX_READS 1000

/* clang-format off */
const uint32_t fuzz_seed[] = {
    0,
    HEADER(PM4_DRAW_INDEX_AUTO, 2), 3, 2,
    ANCHOR(ANCHOR_COMMAND_BUFFER_BEGIN, 0x100),
    ANCHOR(ANCHOR_LABELS, 1),
    ANCHOR(ANCHOR_COMPUTE_NAME, 1),
    ANCHOR(ANCHOR_CALL, CALL_ANY_BARRIERS),
    HEADER(PM4_EVENT_WRITE, 3), PM4_EVENT_ZPASS_DONE, 0, 0,
    HEADER(PM4_RELEASE_MEM, 7), PM4_EVENT_FLUSH_COLOUR, 0, 0, 0, 0, 0, 0,
    HEADER(PM4_ACQUIRE_MEM, 7), 0, 0, 0, 0, 0, 0, GCR_GL2_INVALIDATE,
    HEADER(PM4_SET_SH_REG, 3), 0x20c, 1, 2,
    HEADER(PM4_COND_EXEC, 4), 0, 0, 0, 5,
    HEADER(PM4_DISPATCH_DIRECT, 4), 1, 1, 1, 1,
    HEADER(PM4_INDIRECT_BUFFER, 3), 0, 0, 3,
    HEADER(PM4_DRAW_INDIRECT_MULTI, 9), 0, 0, 0, 0, 0, 0, 0, 0, 0,
    ANCHOR(ANCHOR_COMMAND_BUFFER_END, 0),
    HEADER(PM4_INDIRECT_BUFFER, 3), 0, 0, 3 | PM4_IB_CHAIN,
};
/* clang-format on */
const size_t fuzz_seed_words = ARRAY_LENGTH(fuzz_seed);

struct memory {
    const uint8_t *bytes;
    size_t size_bytes;
    uint32_t *copies[2];
    unsigned reads;
};

/* A copy of the exact size, so that a sanitizer sees any read past the end. */
static const uint32_t *read_ib(void *user, struct pm4_ib ib, unsigned depth)
{
    struct memory *memory = user;
    size_t size_bytes = ib.dwords * sizeof(uint32_t);
    if (++memory->reads > MAX_READS || ib.address + size_bytes > memory->size_bytes)
        return NULL;
    free(memory->copies[depth]);
    memory->copies[depth] = malloc(size_bytes);
    return memory->copies[depth] ? memcpy(memory->copies[depth], memory->bytes + ib.address, size_bytes) : NULL;
}

static bool give_block(void *user, struct pm4_block *block)
{
    (void)user;
    static uint32_t dwords[EDITOR_BLOCK_DWORDS];
    bool is_first = !block->dwords;
    *block = (struct pm4_block){dwords, 0, EDITOR_BLOCK_DWORDS};
    return is_first;
}

static const char *read_script(void *user, uint32_t id, size_t *size_bytes)
{
    (void)user;
    static const char script[] = "[queue\0(label\0!\0)\0)\0(open";
    *size_bytes = id % 2 ? sizeof(script) : 0;
    return script;
}

static uint64_t identify(void *user, const struct shader_set *shaders, struct shader_state *state)
{
    (void)user;
    uint64_t address = shaders->stages[STAGE_GS].address;
    return shaders->stages[STAGE_CS].address + shader_state_jump_target(state, STAGE_GS, address >> 8 & 0x7f);
}

static void ignore_name(void *user, uint64_t hash, uint32_t name_id)
{
    (void)user, (void)hash, (void)name_id;
}

static void require_whole_packets(const uint32_t *at, uint32_t dwords)
{
    if (dwords % PM4_IB_PAD_DWORDS)
        abort();
    for (const uint32_t *end = at + dwords; at != end; at += pm4_packet_dwords(*at))
        if ((*at & PM4_TYPE) != PM4_TYPE || pm4_packet_dwords(*at) > (size_t)(end - at))
            abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes)
{
    static const char *const chips[] = {"vega10", "navi21", "navi31", "gfx1201"};
    if (size_bytes < sizeof(uint32_t))
        return 0;
    struct gpu_info info;
    gpu_info_init_nominal(&info, gpu_chip_by_name(chips[data[0] % ARRAY_LENGTH(chips)]));
    uint32_t spare_index = 1000;
    struct marking marking = {.identify = identify, .name = ignore_name, .next_spare_index = &spare_index};
    shader_state_init(&marking.shaders, &info);

    struct memory memory = {.bytes = data + sizeof(uint32_t), .size_bytes = size_bytes - sizeof(uint32_t)};
    struct pm4_editor editor = {read_ib, give_block, read_script, &memory, .anchor_address = ANCHORS};
    struct pm4_ib ib = {0, memory.size_bytes / sizeof(uint32_t)};
    if (pm4_edit(&editor, &marking, data[0] & 4 ? PM4_RING_COMPUTE : PM4_RING_GRAPHICS, &ib) == PM4_EDITED)
        require_whole_packets(editor.block.dwords - editor.block.address / sizeof(uint32_t), ib.dwords);
    free(memory.copies[0]);
    free(memory.copies[1]);
    return 0;
}
