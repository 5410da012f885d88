/* The chips that can be simulated, as their kernels describe them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define MAX_ENGINES 8      /* Of one die. */
#define MAX_TRACE_UNITS 32 /* The engines of all dies. */

enum generation {
    SIM_GFX8,
    SIM_GFX9,
    SIM_GFX10,
    SIM_GFX10_3,
    SIM_GFX11,
    SIM_GFX11_5,
    SIM_GFX12,
};

struct chip {
    const char *name;
    enum generation generation;
    uint32_t ip_version; /* 0 where the kernel reports none. */
    struct {
        uint32_t device, revision, family, chip_revision, external_revision, flags;
    } id;
    struct {
        uint32_t engines, arrays_per_engine, cus_per_array, vgprs;
    } shaders;
    uint32_t cu_bitmap[4][4];
    struct {
        uint32_t count, enabled_mask, address_config, tile_steering;
    } backends;
    struct {
        uint32_t counter, shader_min, shader_max, memory_min, memory_max;
    } khz;
    struct {
        uint32_t type, bus_bits, vram_mib, visible_mib, gtt_mib;
    } memory;
    struct {
        uint32_t l2_blocks, l2_kib, infinity_mib;
    } cache;
    struct {
        uint32_t generation, lanes;
    } pcie;
    struct {
        uint32_t me, pfp, mec, feature;
    } firmware;
    uint32_t dies;          /* XCCs, of a chip with no graphics ring. The rest describes one. 0 for other chips. */
    bool finish_never_done; /* Navi23, Navi24, Rembrandt and Van Gogh with harvested render backends. */
};

/* NULL for an unknown name. */
const struct chip *chip_find(const char *name);

/* The active CUs of one shader array; 0 for an engine that is harvested or does not exist. */
uint32_t chip_cu_mask(const struct chip *chip, unsigned engine, unsigned array);

/* What the kernel reads from a register for user space. False if it does not allow that register. */
bool chip_read_register(const struct chip *chip, uint32_t dword_address, uint32_t *value_out);
