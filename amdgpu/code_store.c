#include "amdgpu/code_store.h"

#include "common/hash.h"
#include "common/text.h"

/* The compiler ends a shader's instructions with five of these, and no register gives their length. */
#define END_OF_CODE 0xbf9f0000u
#define END_OF_CODE_WORDS 5
#define READ_STEP_WORDS 256
#define MAX_CODE_WORDS (4u << 20)
#define SHORT_BRANCH_WORDS 0x8000
#define SCALAR_PAIR_OPERAND 0x7eu

struct stored_shader {
    uint64_t address;
    uint32_t shader_releases; /* When it was read. */
    const uint32_t *code;
    uint32_t size_bytes;
    uint64_t hash;
    const char *missing_reason;
    bool jumps_elsewhere;
    UT_hash_handle hh;
};

struct seen_pipeline {
    uint64_t key;
    UT_hash_handle hh;
};

struct pipeline_name {
    uint64_t hash;
    char text[PIPELINE_NAME_BYTES];
    UT_hash_handle hh;
};

typedef ARRAY(uint32_t) word_list;

/* Returns NULL, or why there is no code. */
static const char *read_code(struct code_store *store, uint64_t address, word_list *code)
{
    size_t view_bytes;
    const uint32_t *view = mappings_view(&store->file->mappings, store->file->fd, address, &view_bytes);
    if (!view)
        return "its code is in memory that the CPU cannot map";

    size_t limit = view_bytes / 4 < MAX_CODE_WORDS ? view_bytes / 4 : MAX_CODE_WORDS;
    for (unsigned end_words = 0; code->count < limit;) {
        size_t step = limit - code->count < READ_STEP_WORDS ? limit - code->count : READ_STEP_WORDS;
        if (!ARRAY_RESERVE(code, step))
            return "out of memory";
        mappings_copy(code->items + code->count, view + code->count, step * 4);
        while (step--) {
            end_words = code->items[code->count++] == END_OF_CODE ? end_words + 1 : 0;
            if (end_words == END_OF_CODE_WORDS) {
                code->count -= END_OF_CODE_WORDS;
                return NULL;
            }
        }
    }
    return "the end of its code was not found";
}

/* Looks for s_setpc_b64. A shader also uses it for a branch, but only across more than 128 KiB. */
static bool jumps_elsewhere(enum gpu_generation generation, const word_list *code)
{
    uint32_t set_pc = 0xbe800000u | (generation >= GPU_GFX11 ? 0x48 : generation >= GPU_GFX10 ? 0x20 : 0x1d) << 8;
    for (size_t i = code->count < SHORT_BRANCH_WORDS ? 0 : code->count - 1; i < code->count; i++)
        if ((code->items[i] & ~SCALAR_PAIR_OPERAND) == set_pc)
            return true;
    return false;
}

static void refresh(struct code_store *store, struct stored_shader *shader)
{
    word_list code = {0};
    shader->shader_releases = *store->shader_releases;
    shader->missing_reason = read_code(store, shader->address, &code);
    uint64_t hash = shader->missing_reason ? 0 : XXH3_64bits(code.items, code.count * 4);
    if (hash && hash == shader->hash) {
        free(code.items);
        return;
    }
    /* The old code stays, for the pipelines that ran it. */
    if (hash && !ARRAY_PUSH(&store->code, code.items))
        shader->missing_reason = "out of memory";
    if (shader->missing_reason) {
        free(code.items);
        code = (word_list){0};
        hash = 0;
    }
    shader->jumps_elsewhere = jumps_elsewhere(store->generation, &code);
    shader->code = code.items;
    shader->size_bytes = code.count * 4;
    shader->hash = hash;
}

/* Reading video memory is slow, so an address is read again only after the program has released some shader. */
static const struct stored_shader *shader_at(struct code_store *store, uint64_t address)
{
    struct stored_shader *shader;
    HASH_FIND(hh, store->by_address, &address, sizeof(address), shader);
    if (!shader) {
        HASH_ADD_NEW(store->by_address, address, address, shader);
        if (shader)
            refresh(store, shader);
    } else if (shader->shader_releases != *store->shader_releases) {
        refresh(store, shader);
    }
    return shader;
}

static void remember(struct code_store *store, const struct capture_pipeline *pipeline,
                     const struct shader_set *shaders)
{
    uint64_t key = XXH3_64bits_withSeed(shaders, sizeof(*shaders), pipeline->hash);
    struct seen_pipeline *seen;
    HASH_FIND(hh, store->seen, &key, sizeof(key), seen);
    if (seen)
        return;
    HASH_ADD_NEW(store->seen, key, key, seen);
    store->out_of_memory |= !seen || !ARRAY_PUSH(&store->pipelines, *pipeline);
}

uint64_t code_store_identify(struct code_store *store, const struct shader_set *shaders)
{
    struct capture_pipeline pipeline = {0};
    uint64_t identity[STAGE_COUNT][2] = {{0}};
    for (unsigned stage = 0; stage < STAGE_COUNT; stage++) {
        const struct shader_binding *binding = &shaders->stages[stage];
        const struct stored_shader *shader = binding->address ? shader_at(store, binding->address) : NULL;
        store->out_of_memory |= binding->address && !shader;
        if (!shader)
            continue;
        pipeline.stages[stage] = (struct capture_shader){*binding, shader->code, shader->size_bytes, shader->hash};
        if (shader->missing_reason)
            pipeline.missing_code_reason = shader->missing_reason;
        else if (shader->jumps_elsewhere)
            pipeline.missing_code_reason = "only part of its code is known: a prolog, an epilog or a ray-tracing stage "
                                           "is reached by a jump";
        /* Without code, only the address tells pipelines apart. */
        identity[stage][0] = shader->code ? shader->hash : binding->address;
        identity[stage][1] = binding->config.api_stage | binding->config.wave_size << 8;
    }
    pipeline.hash = XXH3_64bits(identity, sizeof(identity));
    remember(store, &pipeline, shaders);
    return pipeline.hash;
}

static struct pipeline_name *find_name(const struct code_store *store, uint64_t hash)
{
    struct pipeline_name *name;
    HASH_FIND(hh, store->names, &hash, sizeof(hash), name);
    return name;
}

void code_store_name(struct code_store *store, uint64_t hash, const char *name)
{
    struct pipeline_name *known = find_name(store, hash);
    if (!known)
        HASH_ADD_NEW(store->names, hash, hash, known);
    if (known)
        text_list_add(known->text, sizeof(known->text), " | ", name);
    store->out_of_memory |= !known;
}

void code_store_apply_names(struct code_store *store)
{
    ARRAY_FOR_EACH (pipeline, &store->pipelines) {
        struct pipeline_name *name = find_name(store, pipeline->hash);
        pipeline->name = name ? text_make_printable(name->text) : NULL;
    }
}

void code_store_finish(struct code_store *store)
{
    HASH_FREE_ALL(store->names);
    HASH_FREE_ALL(store->by_address);
    HASH_FREE_ALL(store->seen);
    ARRAY_FOR_EACH (code, &store->code)
        free(*code);
    free(store->code.items);
    free(store->pipelines.items);
}
