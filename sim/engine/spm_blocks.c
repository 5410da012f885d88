#include "sim/engine/spm_blocks.h"

#include "gpu/field.h"
#include "gpu/registers.h"
#include "sim/settings.h"
#include "sim/util.h"

#define MAX_SELECTS 16
#define MAX_INSTANCES 32
#define WGP_MUXSEL_ID 17
#define EVENT_BITS 0x3ffu
#define MODE_BITS 0x00f00000u

enum {
    MODE_16_CLAMPED = 1,
    MODE_32_CLAMPED = 3,
};

enum home {
    CHIP,
    L2_BLOCK,
    ENGINE,
    ARRAY_QUARTER,
    WGP,
    CU,
};

struct block {
    uint8_t file_id, muxsel_id;
    enum home home;
    enum generation first, last;
    /* `count` registers from `select` on. With `select1` they are pairs, which serve two wires. */
    uint32_t select, select1, stride, count;
};

/* From Mesa 26.1.6, ac_perfcounter_gfx*.c; GFX12's two arbiters are from PAL, gfx12PerfCtrInfo.cpp. */
static const struct block blocks[] = {
    {SIGNAL_CPF, 2, CHIP, SIM_GFX10, SIM_GFX12, GFX10_CPF_PERFCOUNTER0_SELECT, GFX10_CPF_PERFCOUNTER0_SELECT1, 8, 1},
    {0x26, 8, L2_BLOCK, SIM_GFX10, SIM_GFX11_5, GFX10_GL2C_PERFCOUNTER0_SELECT, GFX10_GL2C_PERFCOUNTER0_SELECT1, 8, 2},
    {0x26, 8, L2_BLOCK, SIM_GFX12, SIM_GFX12, GFX10_GL2C_PERFCOUNTER0_SELECT, GFX10_GL2C_PERFCOUNTER0_SELECT1, 8, 4},
    {0x1d, 11, L2_BLOCK, SIM_GFX10, SIM_GFX11_5, GFX10_GCEA_PERFCOUNTER2_SELECT, GFX10_GCEA_PERFCOUNTER2_SELECT1, 8, 1},
    {0x36, 11, CHIP, SIM_GFX12, SIM_GFX12, GFX12_GC_EA_CPWD_PERFCOUNTER0_SELECT, GFX12_GC_EA_CPWD_PERFCOUNTER0_SELECT1,
     8, 1},
    {0x37, 19, L2_BLOCK, SIM_GFX12, SIM_GFX12, GFX12_GC_EA_SE_PERFCOUNTER0_SELECT, GFX12_GC_EA_SE_PERFCOUNTER0_SELECT1,
     8, 1},
    {0x08, 5, CU, SIM_GFX10, SIM_GFX12, GFX10_TA_PERFCOUNTER0_SELECT, GFX10_TA_PERFCOUNTER0_SELECT1, 8, 1},
    {0x09, 6, CU, SIM_GFX10, SIM_GFX12, GFX10_TD_PERFCOUNTER0_SELECT, GFX10_TD_PERFCOUNTER0_SELECT1, 8, 1},
    {0x0a, 7, CU, SIM_GFX10, SIM_GFX12, GFX10_TCP_PERFCOUNTER0_SELECT, GFX10_TCP_PERFCOUNTER0_SELECT1, 8, 2},
    {0x05, 8, ENGINE, SIM_GFX10, SIM_GFX11_5, GFX10_SPI_PERFCOUNTER0_SELECT, GFX10_SPI_PERFCOUNTER0_SELECT1, 4, 4},
    {0x05, 8, ENGINE, SIM_GFX12, SIM_GFX12, GFX10_SPI_PERFCOUNTER0_SELECT, GFX12_SPI_PERFCOUNTER0_SELECT1, 4, 6},
    {SIGNAL_SQ, 9, ENGINE, SIM_GFX10, SIM_GFX10_3, GFX9_SQ_PERFCOUNTER0_SELECT, 0, 4, 16},
    {SIGNAL_SQ, 9, ENGINE, SIM_GFX11, SIM_GFX12, GFX11_SQG_PERFCOUNTER0_SELECT, 0, 4, 8},
    {0x23, 12, ARRAY_QUARTER, SIM_GFX10, SIM_GFX11_5, GFX10_GL1C_PERFCOUNTER0_SELECT, GFX10_GL1C_PERFCOUNTER0_SELECT1,
     8, 1},
    {0x23, 12, ARRAY_QUARTER, SIM_GFX12, SIM_GFX12, GFX10_GL1C_PERFCOUNTER0_SELECT, GFX10_GL1C_PERFCOUNTER0_SELECT1, 8,
     4},
    {SIGNAL_SQ_WGP, WGP_MUXSEL_ID, WGP, SIM_GFX11, SIM_GFX12, GFX9_SQ_PERFCOUNTER0_SELECT, 0, 4, 16},
};

static uint32_t selects[COUNT_OF(blocks)][MAX_ENGINES][2][MAX_INSTANCES][MAX_SELECTS];

static bool is_on_chip(const struct block *block)
{
    return settings.chip->generation >= block->first && settings.chip->generation <= block->last;
}

/* A mask of the instances in one array. Those of an engine or of the chip count as its first array's. */
static uint32_t instances_in(const struct block *block, unsigned engine, unsigned array)
{
    uint32_t cus = chip_cu_mask(settings.chip, engine, array), wgps = 0;
    for (unsigned wgp = 0; wgp < 16; wgp++)
        wgps |= (cus >> 2 * wgp & 1) << wgp;
    uint32_t l2_blocks = (UINT64_C(1) << settings.chip->cache.l2_blocks) - 1;
    const uint32_t masks[] = {1, l2_blocks, cus != 0, cus ? 0xf : 0, wgps, cus};
    return (block->home <= ENGINE && array) || (block->home <= L2_BLOCK && engine) ? 0 : masks[block->home];
}

static const struct block *find_select(uint32_t address, unsigned *select)
{
    for (const struct block *block = blocks; block < blocks + COUNT_OF(blocks); block++) {
        for (unsigned i = 0; is_on_chip(block) && i < block->count; i++) {
            bool second = block->select1 && address == block->select1 + i * block->stride;
            *select = block->select1 ? 2 * i + second : i;
            if (second || address == block->select + i * block->stride)
                return block;
        }
    }
    return NULL;
}

bool spm_is_select(uint32_t address)
{
    return find_select(address, &(unsigned){0}) != NULL;
}

static bool reaches(uint32_t grbm_index, uint32_t broadcast, uint32_t field, unsigned index)
{
    return (grbm_index & broadcast) || FIELD_OF(field, grbm_index) == index;
}

/* PAL's numbering, which RADV's captures of a real GPU bear out. */
static unsigned grbm_instance(const struct block *block, unsigned index)
{
    if (block->home != CU)
        return block->home == WGP ? 4 * index : index;
    unsigned wgp = index / 2;
    return index % 2 + (settings.chip->generation == SIM_GFX10 && wgp >= 3 ? 32 + 4 * (wgp - 3) : 4 * wgp);
}

void spm_write_select(uint32_t address, uint32_t value, uint32_t grbm_index)
{
    unsigned select;
    const struct block *block = find_select(address, &select);
    for (unsigned place = 0; block && place < MAX_ENGINES * 2; place++) {
        unsigned engine = place / 2, array = place % 2;
        if (!reaches(grbm_index, GFX9_GRBM_GFX_INDEX__SE_BROADCAST_WRITES, GFX9_GRBM_GFX_INDEX__SE_INDEX, engine) ||
            !reaches(grbm_index, GFX9_GRBM_GFX_INDEX__SH_BROADCAST_WRITES, GFX9_GRBM_GFX_INDEX__SH_INDEX, array))
            continue;
        for (unsigned index = 0; index < MAX_INSTANCES; index++)
            if (reaches(grbm_index, GFX9_GRBM_GFX_INDEX__INSTANCE_BROADCAST_WRITES, GFX9_GRBM_GFX_INDEX__INSTANCE_INDEX,
                        grbm_instance(block, index)))
                selects[block - blocks][engine][array][index][select] = value;
    }
}

/* In a 32-bit mode the odd half of a wire is the top of the even half's counter. */
static void follow_wire(struct spm_tap *tap, const struct block *block, const uint32_t *registers, unsigned wire)
{
    unsigned wires = block->select1 ? 2 * block->count : block->home == WGP ? block->count / 2 : block->count;
    if (wire >= wires)
        return;
    uint32_t even = registers[block->home == WGP ? 2 * wire : wire], odd = 0;
    tap->mode = FIELD_OF(MODE_BITS, block->select1 ? registers[wire & ~1u] : even);
    bool shared = tap->mode >= MODE_32_CLAMPED || !tap->odd;
    if (block->select1) {
        odd = even >> 10;
    } else if (!shared) {
        odd = block->home == WGP ? registers[2 * wire + 1] : 0;
        tap->mode = FIELD_OF(MODE_BITS, odd);
    }
    tap->source.event = (shared ? even : odd) & EVENT_BITS;
}

struct spm_tap spm_follow_muxsel(unsigned segment, uint16_t muxsel)
{
    bool gfx11 = settings.chip->generation >= SIM_GFX11, global = segment == SPM_GLOBAL_SEGMENT;
    unsigned id = gfx11 ? muxsel >> 11 : muxsel >> 6 & 0xf, half = muxsel & (gfx11 ? 0x1f : 0x3f);
    struct spm_tap tap = {
        .source = {.engine = global ? 0 : segment,
                   .array = muxsel >> 10 & 1,
                   .index = muxsel >> (gfx11 ? 5 : 11) & 0x1f},
        .odd = half % 2,
    };
    /* A WGP answers to the number of either of its CUs. */
    if (!global && id == WGP_MUXSEL_ID)
        tap.source.index /= 2;
    const struct signal_source *source = &tap.source;
    for (const struct block *block = blocks; block < blocks + COUNT_OF(blocks); block++) {
        if (is_on_chip(block) && block->muxsel_id == id && (block->home <= L2_BLOCK) == global &&
            (instances_in(block, source->engine, source->array) >> source->index & 1)) {
            tap.source.block = block->file_id;
            follow_wire(&tap, block, selects[block - blocks][source->engine][source->array][source->index], half / 2);
        }
    }
    return tap;
}

uint16_t spm_tap_value(const struct spm_tap *tap, uint32_t sample, uint32_t interval_clocks)
{
    if (!tap->mode)
        return 0;
    uint32_t value = signal_value(tap->source, sample, interval_clocks);
    if (tap->mode >= MODE_32_CLAMPED)
        return tap->odd ? value >> 16 : value;
    return tap->mode == MODE_16_CLAMPED ? MIN(value, UINT16_MAX) : value;
}
