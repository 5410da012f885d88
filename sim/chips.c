/* The figures are the kernel's answers for real cards, as recorded in Mesa 26.1.6,
 * src/amd/common/amdgpu_devices.c. Heap sizes are rounded down to MiB. */
#include "sim/chips.h"

#include "sim/util.h"

#include <string.h>

static const struct chip chips[] = {
    {.name = "polaris12",
     .generation = SIM_GFX8,
     .ip_version = 0,
     .id = {0x699f, 0xc7, 130, 0, 0x64, 0},
     .shaders = {2, 1, 5, 256},
     .cu_bitmap = {{0x1e}, {0x1e}},
     .backends = {4, 0xf, 0x22011002, 0},
     .khz = {25000, 214000, 1183000, 300000, 1750000},
     .memory = {5, 128, 4096, 4096, 31713},
     .cache = {4, 0, 0},
     .pcie = {3, 1},
     .firmware = {167, 254, 730, 49}},
    {.name = "vega10",
     .generation = SIM_GFX9,
     .ip_version = 0x90001,
     .id = {0x687f, 0xc1, 141, 1, 0x1, 0},
     .shaders = {4, 1, 16, 256},
     .cu_bitmap = {{0xffff}, {0xffff}, {0xffff}, {0xffff}},
     .backends = {16, 0xffff, 0x2a114042, 0},
     .khz = {27000, 0, 1630000, 0, 945000},
     .memory = {6, 2048, 8176, 256, 7971},
     .cache = {16, 0, 0},
     .pcie = {0, 0},
     .firmware = {166, 194, 33236, 53}},
    {.name = "renoir",
     .generation = SIM_GFX9,
     .ip_version = 0x90300,
     .id = {0x15e7, 0xe9, 142, 0, 0xa1, 0x5},
     .shaders = {1, 1, 8, 256},
     .cu_bitmap = {{0xfe}},
     .backends = {2, 0x3, 0x26010042, 0},
     .khz = {100000, 0, 1800000, 0, 1333000},
     .memory = {11, 128, 64, 64, 4096},
     .cache = {4, 0, 0},
     .pcie = {0, 0},
     .firmware = {166, 194, 464, 53}},
    /* Not a recording: an MI300X as Linux 6.12 and aqlprofile describe it, with the rest taken from vega10. */
    {.name = "gfx942",
     .generation = SIM_GFX9,
     .ip_version = 0x90403,
     .id = {0x74a1, 0, 141, 1, 0x47, 0},
     .shaders = {4, 1, 10, 256},
     .cu_bitmap = {{0x3ff}, {0x3ff}, {0x1ff}, {0x1ff}},
     .dies = 8,
     .backends = {16, 0xffff, 0x2a114042, 0},
     .khz = {100000, 0, 2100000, 0, 1300000},
     .memory = {6, 8192, 8176, 256, 7971},
     .cache = {16, 0, 0},
     .firmware = {166, 194, 33236, 53}},
    {.name = "navi10",
     .generation = SIM_GFX10,
     .ip_version = 0xa010a,
     .id = {0x731f, 0xc1, 143, 2, 0x3, 0},
     .shaders = {2, 2, 10, 1024},
     .cu_bitmap = {{0x3ff, 0x3ff}, {0x3ff, 0x3ff}},
     .backends = {16, 0xffff, 0x100044, 0x122000},
     .khz = {100000, 0, 2100000, 0, 875000},
     .memory = {9, 256, 8176, 256, 7971},
     .cache = {16, 0, 0},
     .pcie = {0, 0},
     .firmware = {100, 155, 146, 34}},
    {.name = "navi21",
     .generation = SIM_GFX10_3,
     .ip_version = 0xa0300,
     .id = {0x73bf, 0xc3, 143, 1, 0x29, 0},
     .shaders = {4, 2, 10, 1024},
     .cu_bitmap = {{0x3ff, 0x3ff}, {0}, {0x3ff, 0x3ff}, {0x3ff, 0x3ff}},
     .backends = {16, 0xff0f, 0x444, 0},
     .khz = {100000, 500000, 2475000, 96000, 1000000},
     .memory = {9, 256, 16368, 256, 15970},
     .cache = {16, 0, 128},
     .pcie = {3, 16},
     .firmware = {64, 95, 104, 42}},
    {.name = "vangogh",
     .generation = SIM_GFX10_3,
     .ip_version = 0,
     .id = {0x163f, 0xae, 144, 0, 0x1, 0x1},
     .shaders = {1, 1, 8, 1024},
     .cu_bitmap = {{0xff}},
     .backends = {2, 0x3, 0x142, 0},
     .khz = {100000, 0, 0, 0, 0},
     .memory = {10, 256, 1024, 1024, 8128},
     .cache = {4, 0, 0},
     .pcie = {0, 0},
     .firmware = {64, 95, 98, 41}},
    {.name = "raphael",
     .generation = SIM_GFX10_3,
     .ip_version = 0xa0306,
     .id = {0x164e, 0xc1, 149, 1, 0x2, 0x1},
     .shaders = {1, 1, 2, 1024},
     .cu_bitmap = {{0x3}},
     .backends = {1, 0x1, 0x42, 0},
     .khz = {100000, 200000, 200000, 2400000, 2400000},
     .memory = {10, 128, 512, 512, 31713},
     .cache = {2, 0, 0},
     .pcie = {4, 16},
     .firmware = {13, 13, 18, 38}},
    {.name = "rembrandt",
     .generation = SIM_GFX10_3,
     .ip_version = 0xa0303,
     .id = {0x1681, 0xc3, 146, 2, 0x20, 0x11},
     .shaders = {1, 2, 6, 1024},
     .cu_bitmap = {{0x3f, 0x3f}},
     .backends = {4, 0xf, 0x242, 0},
     .khz = {100000, 200000, 2200000, 400000, 800000},
     .memory = {12, 128, 512, 512, 8192},
     .cache = {4, 0, 0},
     .pcie = {4, 16},
     .firmware = {64, 104, 122, 44}},
    /* Not a recording: the entry above with two of its four render backends fused off. */
    {.name = "rembrandt_harvested",
     .generation = SIM_GFX10_3,
     .ip_version = 0xa0303,
     .id = {0x1681, 0xc3, 146, 2, 0x20, 0x11},
     .shaders = {1, 2, 6, 1024},
     .cu_bitmap = {{0x3f, 0x3f}},
     .backends = {4, 0x3, 0x242, 0},
     .khz = {100000, 200000, 2200000, 400000, 800000},
     .memory = {12, 128, 512, 512, 8192},
     .cache = {4, 0, 0},
     .pcie = {4, 16},
     .finish_never_done = true,
     .firmware = {64, 104, 122, 44}},
    {.name = "navi31",
     .generation = SIM_GFX11,
     .ip_version = 0xb0000,
     .id = {0x744c, 0xc8, 145, 0, 0x1, 0x8},
     .shaders = {6, 2, 8, 1536},
     .cu_bitmap = {{0xff, 0xff, 0xff, 0xff}, {0xff, 0xff, 0xff, 0xff}, {0xff, 0xff}, {0xff, 0xff}},
     .backends = {24, 0xffffff, 0x545, 0},
     .khz = {100000, 500000, 2371000, 96000, 1249000},
     .memory = {9, 384, 24560, 24560, 31713},
     .cache = {24, 6144, 96},
     .pcie = {4, 16},
     .firmware = {1486, 1525, 494, 29}},
    {.name = "navi33",
     .generation = SIM_GFX11,
     .ip_version = 0xb0002,
     .id = {0x7480, 0xcf, 145, 0, 0x10, 0x8},
     .shaders = {2, 2, 8, 1024},
     .cu_bitmap = {{0xff, 0xff}, {0xff, 0xff}},
     .backends = {8, 0xff, 0x343, 0},
     .khz = {100000, 255000, 2356000, 96000, 1124000},
     .memory = {9, 128, 8176, 8176, 15981},
     .cache = {8, 2048, 0},
     .pcie = {3, 8},
     .firmware = {2390, 2530, 2600, 29}},
    {.name = "phoenix",
     .generation = SIM_GFX11,
     .ip_version = 0xb0001,
     .id = {0x15bf, 0x4, 148, 9, 0xa, 0x1d},
     .shaders = {1, 2, 6, 1024},
     .cu_bitmap = {{0x3f, 0x3f}},
     .backends = {4, 0xf, 0x242, 0},
     .khz = {99810, 800000, 2700000, 400000, 937000},
     .memory = {12, 128, 512, 512, 15685},
     .cache = {4, 2048, 0},
     .pcie = {4, 16},
     .firmware = {40, 49, 40, 35}},
    {.name = "strix1",
     .generation = SIM_GFX11_5,
     .ip_version = 0xb0500,
     .id = {0x150e, 0xd1, 150, 1, 0x11, 0x9},
     .shaders = {1, 2, 8, 1024},
     .cu_bitmap = {{0xff, 0xff}},
     .backends = {4, 0xf, 0x242, 0},
     .khz = {100000, 600000, 2900000, 400000, 937000},
     .memory = {12, 128, 512, 512, 15724},
     .cache = {4, 2048, 0},
     .pcie = {4, 16},
     .firmware = {29, 39, 24, 35}},
    {.name = "gfx1201",
     .generation = SIM_GFX12,
     .ip_version = 0xc0001,
     .id = {0x7550, 0xc0, 152, 1, 0x51, 0},
     .shaders = {4, 2, 8, 1536},
     .cu_bitmap = {{0xff, 0xff}, {0xff, 0xff}, {0xff, 0xff}, {0xff, 0xff}},
     .backends = {16, 0xffff, 0x8200545, 0},
     .khz = {100000, 500000, 2460000, 96000, 1258000},
     .memory = {9, 256, 16304, 256, 16007},
     .cache = {32, 8192, 64},
     .pcie = {4, 8},
     .firmware = {2590, 2630, 2800, 29}},
};

const struct chip *chip_find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(chips); i++)
        if (!strcmp(chips[i].name, name))
            return &chips[i];
    return NULL;
}

uint32_t chip_cu_mask(const struct chip *chip, unsigned engine, unsigned array)
{
    if (engine >= chip->shaders.engines)
        return 0;
    /* The bitmap has four rows, so the kernel folds engines 4 and up into its spare columns. */
    return chip->cu_bitmap[engine % 4][array + engine / 4 * 2];
}

static bool read_polaris12_register(uint32_t dword_address, uint32_t *value_out)
{
    enum {
        FIRST_TILE_MODE = 0x2644
    };
    static const uint32_t tile_modes[] = {
        0x00800150, 0x00800950, 0x00801150, 0x00801950, 0x00802950, 0x00802948, 0x00802954, 0x00802954,
        0x00000144, 0x02000148, 0x02000150, 0x06000154, 0x06000154, 0x02400148, 0x02400150, 0x02400170,
        0x06400154, 0x06400154, 0x0040014c, 0x0100014c, 0x0100015c, 0x01000174, 0x01000164, 0x01000164,
        0x0040015c, 0x01000160, 0x01000178, 0x02c00148, 0x02c00150, 0x06c00154, 0x06c00154, 0x00000000,
        0x000000e8, 0x000000e8, 0x000000e8, 0x000000e4, 0x000000d0, 0x000000d0, 0x000000d0, 0x00000000,
        0x000000ed, 0x000000e9, 0x000000e8, 0x000000e4, 0x000000d0, 0x00000090, 0x00000040, 0x00000000};
    /* MC_ARB_RAMCFG, CC_RB_BACKEND_DISABLE and the two PA_SC_RASTER_CONFIG. */
    static const uint32_t others[][2] = {{0x9d8, 0x60a2}, {0x263d, 1}, {0xa0d4, 0x16000012}, {0xa0d5, 0}};

    if (dword_address - FIRST_TILE_MODE < COUNT_OF(tile_modes)) {
        *value_out = tile_modes[dword_address - FIRST_TILE_MODE];
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        if (others[i][0] == dword_address) {
            *value_out = others[i][1];
            return true;
        }
    }
    return false;
}

bool chip_read_register(const struct chip *chip, uint32_t dword_address, uint32_t *value_out)
{
    enum {
        GB_ADDR_CONFIG = 0x263e
    };
    if (dword_address == GB_ADDR_CONFIG) {
        *value_out = chip->backends.address_config;
        return true;
    }
    return chip->generation == SIM_GFX8 && read_polaris12_register(dword_address, value_out);
}
