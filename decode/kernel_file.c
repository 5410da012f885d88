#include "decode/kernel_file.h"

#include <elf.h>
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#define LONGEST_NAME_BYTES 4000
#define CODE_END_WORD 0xbf9f0000u /* s_code_end */

struct image {
    const uint8_t *bytes;
    size_t size_bytes;
    Elf64_Ehdr header;
};

static bool holds(const struct image *image, uint64_t offset, uint64_t size_bytes)
{
    return offset <= image->size_bytes && size_bytes <= image->size_bytes - offset;
}

/* False if there is none, or if the file does not hold its content. */
static bool read_section(const struct image *image, unsigned index, Elf64_Shdr *section)
{
    *section = (Elf64_Shdr){0};
    if (index >= image->header.e_shnum)
        return false;
    memcpy(section, image->bytes + image->header.e_shoff + index * sizeof(*section), sizeof(*section));
    return section->sh_type != SHT_NOBITS && holds(image, section->sh_offset, section->sh_size);
}

static bool read_symbols(struct kernel_file *file, const struct image *image, const Elf64_Shdr *table,
                         struct problem *problem)
{
    Elf64_Shdr names, text;
    if (!read_section(image, table->sh_link, &names))
        return problem_set(problem, "symbol table at offset %" PRIu64 ": its names are missing", table->sh_offset);
    for (uint64_t i = 0; i < table->sh_size / sizeof(Elf64_Sym); i++) {
        Elf64_Sym symbol;
        memcpy(&symbol, image->bytes + table->sh_offset + i * sizeof(symbol), sizeof(symbol));
        if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || !read_section(image, symbol.st_shndx, &text) ||
            !(text.sh_flags & SHF_EXECINSTR))
            continue;
        uint64_t offset = symbol.st_value - text.sh_addr;
        if (offset > text.sh_size || symbol.st_size > text.sh_size - offset || symbol.st_name >= names.sh_size)
            return problem_set(problem, "symbol at offset %" PRIu64 ": it lies outside its section",
                               table->sh_offset + i * sizeof(symbol));
        const char *name = (const char *)image->bytes + names.sh_offset + symbol.st_name;
        struct kernel kernel = {symbol.st_value, image->bytes + text.sh_offset + offset,
                                symbol.st_size ?: text.sh_size - offset, name,
                                (int)strnlen(name, MIN(names.sh_size - symbol.st_name, LONGEST_NAME_BYTES))};
        if (!ARRAY_PUSH(&file->kernels, kernel))
            return problem_no_memory(problem);
    }
    return true;
}

/* Without symbols, the section is one kernel and its padding. */
static bool add_whole_section(struct kernel_file *file, const struct image *image, const Elf64_Shdr *text)
{
    struct kernel kernel = {text->sh_addr, image->bytes + text->sh_offset, text->sh_size / 4 * 4, "", 0};
    while (kernel.size_bytes && memcmp(kernel.code + kernel.size_bytes - 4, &(uint32_t){CODE_END_WORD}, 4) == 0)
        kernel.size_bytes -= 4;
    return ARRAY_PUSH(&file->kernels, kernel);
}

static int by_address(const void *a, const void *b)
{
    return compare_numbers(((const struct kernel *)a)->address, ((const struct kernel *)b)->address);
}

bool kernel_file_read(struct kernel_file *file, const uint8_t *bytes, size_t size_bytes, struct problem *problem)
{
    *file = (struct kernel_file){0};
    struct image image = {.bytes = bytes, .size_bytes = size_bytes};
    if (size_bytes < sizeof(image.header))
        return problem_set(problem, "ELF header at offset 0: cut short: the file ends at offset %zu", size_bytes);
    memcpy(&image.header, bytes, sizeof(image.header));
    if (image.header.e_machine != EM_AMDGPU && image.header.e_machine != EM_NONE)
        return problem_set(problem, "ELF header at offset 0: not an AMDGPU code object");
    if (!holds(&image, image.header.e_shoff, image.header.e_shnum * sizeof(Elf64_Shdr)))
        return problem_set(problem, "section table at offset %" PRIu64 ": cut short: the file ends at offset %zu",
                           image.header.e_shoff, size_bytes);

    Elf64_Shdr section, text = {0}, symbols = {0};
    for (unsigned i = 0; i < image.header.e_shnum; i++) {
        bool is_held = read_section(&image, i, &section);
        if (section.sh_flags & SHF_ALLOC)
            file->loaded_bytes = MAX(file->loaded_bytes, section.sh_addr + section.sh_size);
        if (is_held && (section.sh_flags & SHF_EXECINSTR) && !text.sh_size)
            text = section;
        if (is_held && (section.sh_type == SHT_SYMTAB || (section.sh_type == SHT_DYNSYM && !symbols.sh_size)))
            symbols = section;
    }
    if (!text.sh_size)
        return problem_set(problem, "section table at offset %" PRIu64 ": no section holds code", image.header.e_shoff);
    if (symbols.sh_size && !read_symbols(file, &image, &symbols, problem))
        return false;
    if (!file->kernels.count && !add_whole_section(file, &image, &text))
        return problem_no_memory(problem);

    ARRAY_SORT_UNIQUE(&file->kernels, by_address);
    for (size_t i = 1; i < file->kernels.count; i++) {
        struct kernel *before = &file->kernels.items[i - 1];
        before->size_bytes = MIN(before->size_bytes, file->kernels.items[i].address - before->address);
    }
    return true;
}
