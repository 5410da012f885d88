#include "rgp/code_object.h"

#include "common/hash.h"
#include "rgp/format.h"

#include <elf.h>
#include <msgpack/pack.h>
#include <stdio.h>
#include <string.h>

/* The gap between two stages is written out, so stages further apart than this get an object each. */
#define MAX_GAP_BYTES 4096

static const char *const hardware_stage_keys[STAGE_COUNT] = {".hs", ".gs", ".vs", ".ps", ".cs"};
static const char *const entry_points[STAGE_COUNT] = {"_amdgpu_hs_main", "_amdgpu_gs_main", "_amdgpu_vs_main",
                                                      "_amdgpu_ps_main", "_amdgpu_cs_main"};
static const char *const api_stage_keys[API_STAGE_COUNT] = {NULL,    ".vertex", ".hull",    ".domain", ".geometry",
                                                            ".mesh", ".pixel",  ".compute", ".task"};

/* The names are RADV's, and the subtypes those that RGP knows. */
static const struct {
    const char *name, *subtype;
} ray_functions[RAY_FUNCTION_KIND_COUNT] = {
    [RAY_FUNCTION_PROLOG] = {NULL, "Unknown"},
    [RAY_FUNCTION_TRAVERSAL] = {"traversal", "Traversal"},
    [RAY_FUNCTION_GENERATION] = {"rgen", "RayGeneration"},
    [RAY_FUNCTION_MISS] = {"miss", "Miss"},
    [RAY_FUNCTION_CLOSEST_HIT] = {"chit", "ClosestHit"},
    [RAY_FUNCTION_ANY_HIT] = {"ahit", "AnyHit"},
    [RAY_FUNCTION_INTERSECTION] = {"intersection", "Intersection"},
    [RAY_FUNCTION_CALLABLE] = {"call", "Callable"},
};

enum section {
    SECTION_STRINGS = 1,
    SECTION_TEXT,
    SECTION_SYMBOLS,
    SECTION_NOTE,
    SECTION_COUNT
};
static const char *const section_names[SECTION_COUNT] = {"", ".strtab", ".text", ".symtab", ".note"};

static const struct capture_shader *shader_of(const struct code_object *object, unsigned index)
{
    return &object->pipeline->stages[object->stages[index]];
}

struct symbol_name {
    char text[32];
};

static struct symbol_name entry_point(const struct code_object *object, unsigned index)
{
    const struct ray_function *function = &object->pipeline->ray_function;
    const char *own = ray_functions[function->kind].name;
    struct symbol_name name;
    if (function->kind > RAY_FUNCTION_TRAVERSAL)
        snprintf(name.text, sizeof(name.text), "%s_%u", own, function->stage_index);
    else
        snprintf(name.text, sizeof(name.text), "%s", own ? own : entry_points[object->stages[index]]);
    return name;
}

static unsigned stages_by_address(const struct capture_pipeline *pipeline, enum hardware_stage *sorted)
{
    unsigned count = 0;
    for (unsigned stage = 0; stage < STAGE_COUNT; stage++) {
        if (!pipeline->stages[stage].code)
            continue;
        unsigned at = count++;
        for (; at && pipeline->stages[sorted[at - 1]].binding.address > pipeline->stages[stage].binding.address; at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = stage;
    }
    return count;
}

unsigned code_objects_of(const struct capture_pipeline *pipeline, struct code_object objects[STAGE_COUNT])
{
    enum hardware_stage sorted[STAGE_COUNT];
    unsigned stage_count = stages_by_address(pipeline, sorted), count = 0;
    uint64_t end = 0;
    for (unsigned i = 0; i < stage_count; i++) {
        const struct capture_shader *shader = &pipeline->stages[sorted[i]];
        uint64_t address = shader->binding.address;
        if (!count || address < end || address - end > MAX_GAP_BYTES)
            objects[count++] = (struct code_object){pipeline->hash, pipeline->hash, address, pipeline, {0}, 0};
        struct code_object *object = &objects[count - 1];
        object->stages[object->stage_count++] = sorted[i];
        /* The same pipeline in another layout is another object. */
        uint64_t place[] = {sorted[i], address - object->base_address, shader->hash};
        object->hash = XXH3_64bits_withSeed(place, sizeof(place), object->hash);
        end = address + shader->size_bytes;
    }
    return count;
}

static int pack_into_bytes(void *bytes, const char *data, size_t size)
{
    bytes_add(bytes, data, size);
    return 0;
}

static void pack_text(msgpack_packer *packer, const char *text)
{
    msgpack_pack_str_with_body(packer, text, strlen(text));
}

static void pack_number(msgpack_packer *packer, const char *key, uint64_t number)
{
    pack_text(packer, key);
    msgpack_pack_uint64(packer, number);
}

static void pack_pair(msgpack_packer *packer, const char *key, uint64_t first, uint64_t second)
{
    pack_text(packer, key);
    msgpack_pack_array(packer, 2);
    msgpack_pack_uint64(packer, first);
    msgpack_pack_uint64(packer, second);
}

static void pack_map(msgpack_packer *packer, const char *key, size_t entries)
{
    pack_text(packer, key);
    msgpack_pack_map(packer, entries);
}

static void pack_api_stages(msgpack_packer *packer, const struct code_object *object)
{
    unsigned count = 0;
    for (unsigned i = 0; i < object->stage_count; i++)
        count += shader_of(object, i)->binding.config.api_stage != API_STAGE_NONE;
    pack_map(packer, ".shaders", count);
    for (unsigned i = 0; i < object->stage_count; i++) {
        const struct capture_shader *shader = shader_of(object, i);
        if (shader->binding.config.api_stage == API_STAGE_NONE)
            continue;
        pack_map(packer, api_stage_keys[shader->binding.config.api_stage], 2);
        pack_pair(packer, ".api_shader_hash", shader->hash, 0);
        pack_text(packer, ".hardware_mapping");
        msgpack_pack_array(packer, 1);
        pack_text(packer, hardware_stage_keys[object->stages[i]]);
    }
}

/* Four entries. */
static void pack_resources(msgpack_packer *packer, const struct shader_config *config)
{
    pack_number(packer, ".sgpr_count", config->sgprs);
    pack_number(packer, ".vgpr_count", config->vgprs);
    pack_number(packer, ".scratch_memory_size", config->scratch_bytes_per_wave);
    pack_number(packer, ".lds_size", config->lds_bytes);
}

static void pack_hardware_stages(msgpack_packer *packer, const struct code_object *object)
{
    pack_map(packer, ".hardware_stages", object->stage_count);
    for (unsigned i = 0; i < object->stage_count; i++) {
        const struct shader_config *config = &shader_of(object, i)->binding.config;
        pack_map(packer, hardware_stage_keys[object->stages[i]], 6);
        pack_text(packer, ".entry_point");
        pack_text(packer, entry_point(object, i).text);
        pack_number(packer, ".wavefront_size", config->wave_size);
        pack_resources(packer, config);
    }
}

static void pack_ray_function(msgpack_packer *packer, const struct code_object *object)
{
    const struct ray_function *function = &object->pipeline->ray_function;
    pack_map(packer, ".shader_functions", 1);
    pack_map(packer, entry_point(object, 0).text, 7);
    pack_number(packer, ".stack_frame_size_in_bytes", function->stack_bytes);
    pack_text(packer, ".shader_subtype");
    pack_text(packer, ray_functions[function->kind].subtype);
    pack_pair(packer, ".api_shader_hash", object->hash, object->hash);
    pack_resources(packer, &shader_of(object, 0)->binding.config);
}

static void write_metadata(struct bytes *out, const struct code_object *object)
{
    msgpack_packer packer;
    msgpack_packer_init(&packer, out, pack_into_bytes);
    msgpack_pack_map(&packer, 2);
    pack_pair(&packer, "amdpal.version", 2, 1);
    pack_text(&packer, "amdpal.pipelines");
    msgpack_pack_array(&packer, 1);
    bool traces_rays = object->pipeline->ray_function.kind != RAY_FUNCTION_NONE;
    msgpack_pack_map(&packer, 6 + traces_rays);
    /* RGP needs these two and uses neither. */
    pack_number(&packer, ".spill_threshold", 0xffff);
    pack_number(&packer, ".user_data_limit", 32);
    pack_api_stages(&packer, object);
    pack_hardware_stages(&packer, object);
    pack_pair(&packer, ".internal_pipeline_hash", object->hash, object->hash);
    pack_text(&packer, ".api");
    pack_text(&packer, "Vulkan");
    if (traces_rays)
        pack_ray_function(&packer, object);
}

struct elf {
    struct bytes *out;
    size_t origin;
    Elf64_Shdr sections[SECTION_COUNT];
};

static Elf64_Shdr *begin_section(struct elf *elf, enum section index, uint32_t type, size_t alignment)
{
    /* Only an offset's low bits matter to a reader that maps nothing, so code is not padded to its alignment. */
    bytes_align(elf->out, elf->origin, alignment < 8 ? alignment : 8);
    Elf64_Shdr *section = &elf->sections[index];
    section->sh_type = type;
    section->sh_addralign = alignment;
    section->sh_offset = elf->out->data.count - elf->origin;
    return section;
}

static size_t section_length(const struct elf *elf, const Elf64_Shdr *section)
{
    return elf->out->data.count - elf->origin - section->sh_offset;
}

static uint32_t add_string(struct elf *elf, const char *text)
{
    Elf64_Shdr *strings = &elf->sections[SECTION_STRINGS];
    uint32_t offset = strings->sh_size;
    bytes_add(elf->out, text, strlen(text) + 1);
    strings->sh_size += strlen(text) + 1;
    return offset;
}

static void write_code(struct elf *elf, const struct code_object *object)
{
    Elf64_Sym symbols[1 + STAGE_COUNT] = {0};
    begin_section(elf, SECTION_STRINGS, SHT_STRTAB, 1);
    for (unsigned index = 0; index < SECTION_COUNT; index++)
        elf->sections[index].sh_name = add_string(elf, section_names[index]);
    for (unsigned i = 0; i < object->stage_count; i++)
        symbols[1 + i] = (Elf64_Sym){
            .st_name = add_string(elf, entry_point(object, i).text),
            .st_info = ELF64_ST_INFO(STB_LOCAL, STT_FUNC),
            .st_shndx = SECTION_TEXT,
            .st_value = shader_of(object, i)->binding.address - object->base_address,
            .st_size = shader_of(object, i)->size_bytes,
        };

    Elf64_Shdr *text = begin_section(elf, SECTION_TEXT, SHT_PROGBITS, CODE_ALIGN_BYTES);
    text->sh_flags = SHF_ALLOC | SHF_EXECINSTR;
    for (unsigned i = 0; i < object->stage_count; i++) {
        bytes_add(elf->out, NULL, symbols[1 + i].st_value - section_length(elf, text));
        bytes_add(elf->out, shader_of(object, i)->code, symbols[1 + i].st_size);
    }
    bytes_align(elf->out, elf->origin + text->sh_offset, CODE_ALIGN_BYTES);
    text->sh_size = section_length(elf, text);

    Elf64_Shdr *table = begin_section(elf, SECTION_SYMBOLS, SHT_SYMTAB, 8);
    table->sh_link = SECTION_STRINGS;
    table->sh_info = 1 + object->stage_count;
    table->sh_entsize = sizeof(Elf64_Sym);
    table->sh_size = (1 + object->stage_count) * sizeof(Elf64_Sym);
    bytes_add(elf->out, symbols, table->sh_size);
}

static void write_note(struct elf *elf, const struct code_object *object)
{
    Elf64_Shdr *section = begin_section(elf, SECTION_NOTE, SHT_NOTE, 4);
    struct {
        Elf64_Nhdr header;
        char owner[8];
    } note = {{sizeof(RGP_ELF_NOTE_OWNER), 0, RGP_ELF_METADATA_NOTE}, RGP_ELF_NOTE_OWNER};
    bytes_add(elf->out, NULL, sizeof(note));
    write_metadata(elf->out, object);
    bytes_align(elf->out, elf->origin, 4);
    section->sh_size = section_length(elf, section);
    note.header.n_descsz = section->sh_size - sizeof(note);
    bytes_replace(elf->out, elf->origin + section->sh_offset, &note, sizeof(note));
}

void code_object_write(struct bytes *out, const struct code_object *object, enum gpu_generation generation)
{
    struct elf elf = {.out = out, .origin = out->data.count};
    bytes_add(out, NULL, sizeof(Elf64_Ehdr));
    write_code(&elf, object);
    write_note(&elf, object);
    bytes_align(out, elf.origin, 8);

    Elf64_Ehdr header = {
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT, RGP_ELF_OS_ABI},
        .e_type = ET_REL,
        .e_machine = EM_AMDGPU,
        .e_version = EV_CURRENT,
        .e_shoff = out->data.count - elf.origin,
        .e_flags = rgp_generations[generation].elf_machine,
        .e_ehsize = sizeof(Elf64_Ehdr),
        .e_shentsize = sizeof(Elf64_Shdr),
        .e_shnum = SECTION_COUNT,
        .e_shstrndx = SECTION_STRINGS,
    };
    bytes_add(out, elf.sections, sizeof(elf.sections));
    bytes_replace(out, elf.origin, &header, sizeof(header));
}
