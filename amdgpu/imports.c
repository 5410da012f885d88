#include "amdgpu/imports.h"

#include "common/array.h"

#include <link.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#if __SIZEOF_POINTER__ == 8
typedef Elf64_Rela relocation;
#define RELOCATION_SYMBOL(info) ELF64_R_SYM(info)
#define DT_RELOCATIONS DT_RELA
#define DT_RELOCATIONS_BYTES DT_RELASZ
#else
typedef Elf32_Rel relocation;
#define RELOCATION_SYMBOL(info) ELF32_R_SYM(info)
#define DT_RELOCATIONS DT_REL
#define DT_RELOCATIONS_BYTES DT_RELSZ
#endif

struct redirection {
    ioctl_function *from, *to;
};

struct library {
    uintptr_t base;
    uintptr_t read_only_begin, read_only_end; /* The pages that the loader protected after relocation. */
    uintptr_t dynamic[DT_NUM];                /* The loader has made its addresses absolute. */
    size_t relative_count;
};

static bool is_driver(const char *path)
{
    static const char *const names[] = {"libvulkan_radeon.so", "libdrm.so"};
    for (size_t i = 0; i < ARRAY_LENGTH(names); i++)
        if (strncmp(basename(path), names[i], strlen(names[i])) == 0)
            return true;
    return false;
}

static void redirect_slot(const struct library *library, ioctl_function **slot, const struct redirection *redirection)
{
    if (*slot == redirection->to || (redirection->from && *slot != redirection->from))
        return;
    size_t page_bytes = getpagesize();
    void *page = (void *)((uintptr_t)slot & -page_bytes);
    bool read_only = (uintptr_t)page >= library->read_only_begin && (uintptr_t)page < library->read_only_end;
    if (read_only && mprotect(page, page_bytes, PROT_READ | PROT_WRITE) != 0)
        return;
    __atomic_store_n(slot, redirection->to, __ATOMIC_RELEASE);
    if (read_only)
        mprotect(page, page_bytes, PROT_READ);
}

static void redirect_table(const struct library *library, int table_tag, int bytes_tag, size_t first,
                           const struct redirection *redirection)
{
    const relocation *table = (const relocation *)library->dynamic[table_tag];
    const ElfW(Sym) *symbols = (const ElfW(Sym) *)library->dynamic[DT_SYMTAB];
    const char *names = (const char *)library->dynamic[DT_STRTAB];
    if (!table || !symbols || !names)
        return;
    for (size_t i = first; i < library->dynamic[bytes_tag] / sizeof(relocation); i++)
        if (strcmp(names + symbols[RELOCATION_SYMBOL(table[i].r_info)].st_name, "ioctl") == 0)
            redirect_slot(library, (ioctl_function **)(library->base + table[i].r_offset), redirection);
}

static int redirect_library(struct dl_phdr_info *info, size_t size, void *redirection)
{
    (void)size;
    if (!is_driver(info->dlpi_name))
        return 0;

    struct library library = {.base = info->dlpi_addr};
    for (const ElfW(Phdr) *segment = info->dlpi_phdr; segment < info->dlpi_phdr + info->dlpi_phnum; segment++) {
        uintptr_t begin = library.base + segment->p_vaddr, page_mask = -(uintptr_t)getpagesize();
        if (segment->p_type == PT_GNU_RELRO) {
            library.read_only_begin = begin & page_mask;
            library.read_only_end = (begin + segment->p_memsz) & page_mask;
        }
        if (segment->p_type != PT_DYNAMIC)
            continue;
        for (const ElfW(Dyn) *entry = (const ElfW(Dyn) *)begin; entry->d_tag != DT_NULL; entry++)
            if (entry->d_tag > 0 && entry->d_tag < DT_NUM)
                library.dynamic[entry->d_tag] = entry->d_un.d_val;
            else if (entry->d_tag == DT_RELACOUNT || entry->d_tag == DT_RELCOUNT)
                library.relative_count = entry->d_un.d_val;
    }
    /* Calls through the PLT, then those through the GOT. The many relative relocations come first and name nothing. */
    redirect_table(&library, DT_JMPREL, DT_PLTRELSZ, 0, redirection);
    redirect_table(&library, DT_RELOCATIONS, DT_RELOCATIONS_BYTES, library.relative_count, redirection);
    return 0;
}

void imports_redirect_ioctl(ioctl_function *from, ioctl_function *to)
{
    dl_iterate_phdr(redirect_library, &(struct redirection){from, to});
}
