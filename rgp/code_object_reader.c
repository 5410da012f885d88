#include "rgp/code_object_reader.h"

#include <gelf.h>
#include <msgpack.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MOST_STAGES 16

struct object_file {
    Elf *elf;
    const uint8_t *image;
    size_t size_bytes;
};

static bool is_text(const msgpack_object *value, const char *text, size_t length)
{
    return value && value->type == MSGPACK_OBJECT_STR && value->via.str.size == length &&
           memcmp(value->via.str.ptr, text, length) == 0;
}

/* These take NULL and values of the wrong type, and give NULL or 0. */
static uint32_t map_size(const msgpack_object *map)
{
    return map && map->type == MSGPACK_OBJECT_MAP ? map->via.map.size : 0;
}

static const msgpack_object *member(const msgpack_object *map, const char *key)
{
    for (uint32_t i = 0; i < map_size(map); i++)
        if (is_text(&map->via.map.ptr[i].key, key, strlen(key)))
            return &map->via.map.ptr[i].val;
    return NULL;
}

static const msgpack_object *first(const msgpack_object *array)
{
    return array && array->type == MSGPACK_OBJECT_ARRAY && array->via.array.size ? array->via.array.ptr : NULL;
}

static uint64_t number(const msgpack_object *value)
{
    return value && value->type == MSGPACK_OBJECT_POSITIVE_INTEGER ? value->via.u64 : 0;
}

static void copy_key(char *out, size_t size, const msgpack_object *key)
{
    if (key->type == MSGPACK_OBJECT_STR && key->via.str.size)
        snprintf(out, size, "%.*s", (int)key->via.str.size - 1, key->via.str.ptr + 1);
}

static Elf_Data *find_section(Elf *elf, uint32_t type, GElf_Shdr *header)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, header) && header->sh_type == type)
            return elf_getdata(section, NULL);
    return NULL;
}

static const char *find_code(const struct object_file *file, const msgpack_object *entry_point,
                             struct rgp_shader *shader)
{
    GElf_Shdr table, text;
    GElf_Sym symbol;
    Elf_Data *symbols = find_section(file->elf, SHT_SYMTAB, &table);
    for (int i = 0; symbols && gelf_getsym(symbols, i, &symbol); i++) {
        const char *name = elf_strptr(file->elf, table.sh_link, symbol.st_name);
        if (!name || !is_text(entry_point, name, strlen(name)))
            continue;
        if (!gelf_getshdr(elf_getscn(file->elf, symbol.st_shndx), &text) || text.sh_offset > file->size_bytes ||
            text.sh_size > file->size_bytes - text.sh_offset || symbol.st_value > text.sh_size ||
            symbol.st_size > text.sh_size - symbol.st_value)
            return "a shader lies outside its section";
        shader->offset = symbol.st_value;
        shader->code = file->image + text.sh_offset + symbol.st_value;
        shader->size_bytes = symbol.st_size;
        return NULL;
    }
    return "an entry point has no symbol";
}

static const char *read_pipeline(struct rgp_code_object *object, const struct object_file *file,
                                 const msgpack_object *pipeline)
{
    const msgpack_object *hash = first(member(pipeline, ".internal_pipeline_hash"));
    const msgpack_object *stages = member(pipeline, ".hardware_stages"), *api_stages = member(pipeline, ".shaders");
    if (!hash || !map_size(stages))
        return "its metadata has no pipeline";
    if (map_size(stages) > MOST_STAGES || map_size(api_stages) > MOST_STAGES)
        return "its metadata has more stages than any pipeline";
    object->hash = number(hash);

    for (uint32_t i = 0; i < map_size(stages); i++) {
        const msgpack_object *key = &stages->via.map.ptr[i].key, *stage = &stages->via.map.ptr[i].val;
        struct rgp_shader shader = {
            .vgprs = number(member(stage, ".vgpr_count")),
            .sgprs = number(member(stage, ".sgpr_count")),
            .lds_bytes = number(member(stage, ".lds_size")),
            .scratch_bytes = number(member(stage, ".scratch_memory_size")),
            .wave_size = number(member(stage, ".wavefront_size")),
        };
        copy_key(shader.hardware_stage, sizeof(shader.hardware_stage), key);
        for (uint32_t j = 0; j < map_size(api_stages); j++) {
            const msgpack_object *mapping = first(member(&api_stages->via.map.ptr[j].val, ".hardware_mapping"));
            if (mapping && msgpack_object_equal(*mapping, *key))
                copy_key(shader.api_stage, sizeof(shader.api_stage), &api_stages->via.map.ptr[j].key);
        }
        const char *fault = find_code(file, member(stage, ".entry_point"), &shader);
        if (fault)
            return fault;
        if (!ARRAY_PUSH(&object->shaders, shader))
            return "out of memory";
    }
    return NULL;
}

static uint64_t big_endian(const uint8_t *bytes, size_t size_bytes)
{
    uint64_t number = 0;
    for (size_t i = 0; i < size_bytes; i++)
        number = number << 8 | bytes[i];
    return number;
}

/* msgpack-c allocates for whatever count an array or a map gives, before it has read one item. */
static bool counts_fit(const uint8_t *bytes, uint64_t size_bytes)
{
    /* For the types from 0xc0 to 0xdf: the bytes of the length or count, and those that always follow. */
    static const uint8_t length_bytes[32] = {[4] = 1, 2, 4, 1, 2, 4, [25] = 1, 2, 4, 2, 4, 2, 4};
    static const uint8_t fixed_bytes[32] = {[7] = 1, 1, 1, 4, 8, 1, 2, 4, 8, 1, 2, 4, 8, 2, 3, 5, 9, 17};
    uint64_t at = 0, awaited = 1;
    for (; awaited && at + awaited <= size_bytes; awaited--) {
        unsigned type = bytes[at++];
        if (type >= 0x80 && type < 0xa0) {
            awaited += (type & 0xf) << (type < 0x90);
        } else if (type >= 0xa0 && type < 0xc0) {
            at += type & 0x1f;
        } else if (type >= 0xc0 && type < 0xe0) {
            if (at + length_bytes[type & 0x1f] > size_bytes)
                return false;
            uint64_t length = big_endian(bytes + at, length_bytes[type & 0x1f]);
            at += length_bytes[type & 0x1f] + fixed_bytes[type & 0x1f] + (type < 0xdc ? length : 0);
            awaited += type < 0xdc ? 0 : length << (type >= 0xde);
        }
    }
    return !awaited;
}

static const char *read_metadata(struct rgp_code_object *object, const struct object_file *file)
{
    GElf_Shdr section;
    GElf_Nhdr note;
    size_t name_offset, body_offset;
    Elf_Data *notes = find_section(file->elf, SHT_NOTE, &section);
    if (!notes || !gelf_getnote(notes, 0, &note, &name_offset, &body_offset) || note.n_type != RGP_ELF_METADATA_NOTE)
        return "it has no metadata note";

    msgpack_unpacked metadata;
    msgpack_unpacked_init(&metadata);
    const char *fault = "its metadata is not MessagePack";
    const char *body = (const char *)notes->d_buf + body_offset;
    if (counts_fit((const uint8_t *)body, note.n_descsz) &&
        msgpack_unpack_next(&metadata, body, note.n_descsz, NULL) > 0)
        fault = read_pipeline(object, file, first(member(&metadata.data, "amdpal.pipelines")));
    msgpack_unpacked_destroy(&metadata);
    return fault;
}

const char *rgp_read_code_object(struct rgp_code_object *object, const uint8_t *image, size_t size_bytes)
{
    *object = (struct rgp_code_object){0};
    /* libelf wants memory that is aligned and that it may write. */
    char *copy = malloc(size_bytes + 1);
    if (!copy)
        return "out of memory";
    memcpy(copy, image, size_bytes);

    elf_version(EV_CURRENT);
    struct object_file file = {elf_memory(copy, size_bytes), image, size_bytes};
    GElf_Ehdr header;
    bool is_elf = gelf_getehdr(file.elf, &header) && header.e_machine == EM_AMDGPU;
    const char *fault = is_elf ? read_metadata(object, &file) : "it is not an AMDGPU ELF file";
    elf_end(file.elf);
    free(copy);
    return fault;
}
