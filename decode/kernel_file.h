/* Finds the functions of a code object that lies beside a raw stream. This reads the section table alone, and not
 * through libelf, because the objects that tinygrad assembles have no valid ELF header. */
#pragma once

#include "common/array.h"
#include "common/problem.h"

struct kernel {
    uint64_t address; /* From the object's load address. */
    const uint8_t *code;
    uint64_t size_bytes;
    const char *name; /* Has no terminator. */
    int name_length;
};

/* Points into the bytes that it was read from. */
struct kernel_file {
    ARRAY(struct kernel) kernels; /* By address. */
    uint64_t loaded_bytes;
};

/* The problem names the offset at fault. The caller frees `file->kernels` whatever the result. */
bool kernel_file_read(struct kernel_file *file, const uint8_t *bytes, size_t size_bytes, struct problem *problem);
