/* The chips that can be traced. Every comparison of chips is in chip.c and info.c. */
#pragma once

#include "gpu/generation.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct gpu_chip {
    const char *name; /* As RADV writes it into a capture. */
    const char *isa;
    enum gpu_generation generation;
    uint8_t family;
    uint8_t first_revision, last_revision;
    /* Of the whole die. Only for showing streams, which on GFX9 need no L2 blocks: a capture asks the kernel. */
    uint8_t engines, arrays_per_engine, cus_per_array, l2_blocks;
    uint16_t l2_kib_per_block; /* 0: the kernel reports the cache sizes. */
    uint8_t mall_mib_per_block;
    bool finish_needs_every_rb;
    bool large_vgpr_file;
    uint8_t dies; /* XCCs, each with `engines` of its own, in a chip that only computes. 0 for any other. */
};

extern const struct gpu_chip gpu_chips[];
extern const size_t gpu_chip_count;

/* NULL for a chip that is not listed. `name` is a chip's name or its ISA, in any letter case. */
const struct gpu_chip *gpu_chip_by_revision(uint32_t family, uint32_t external_revision);
const struct gpu_chip *gpu_chip_by_name(const char *name);

const char *gpu_generation_name(enum gpu_generation generation);
