#include "spm/catalogue.h"

#include "common/array.h"
#include "common/text.h"
#include "gpu/registers.h"

#include <string.h>

#define VEGA_EVENTS 8 /* What aqlprofile puts in counter tokens. */

const struct spm_event spm_events[] = {
#define E(name, number, families) {#name, number, families, BLOCK},
#include "spm/events.inc"
    /* AMD's enums have nothing for this block. Mesa 26.1.6, ac_spm.c. */
    {"GCEA_SARB_DRAM_SIZED_REQUESTS", 0x37, SPM_GFX10 | SPM_GFX11, SPM_GCEA},
    {"GCEA_SARB_IO_SIZED_REQUESTS", 0x39, SPM_GFX10 | SPM_GFX11, SPM_GCEA},
};
const size_t spm_event_count = ARRAY_LENGTH(spm_events);

/* Mesa 26.1.6, ac_perfcounter_gfx*.c and ac_spm.h. The muxsel number of GCEA_SE is PAL's: Mesa gives it GCEA_CPWD's. */
static const struct spm_block blocks[SPM_BLOCK_COUNT] = {
    [SPM_SQ_WGP] = {"SQ_WGP", "sequencer, scalar and instruction caches, LDS", SPM_PER_WGP, SPM_SELECT_SLOT, 0x31, 17,
                    16, 4, GFX9_SQ_PERFCOUNTER0_SELECT, 0},
    [SPM_SQ] = {"SQ", "sequencer, scalar and instruction caches, LDS", SPM_PER_ENGINE, SPM_SELECT_WIRE, 0x06, 9, 32, 4,
                GFX9_SQ_PERFCOUNTER0_SELECT, 0},
    [SPM_SQG] = {"SQG", "the waves of a whole engine", SPM_PER_ENGINE, SPM_SELECT_WIRE, 0x06, 9, 16, 4,
                 GFX11_SQG_PERFCOUNTER0_SELECT, 0},
    [SPM_CPF] = {"CPF", "command fetcher", SPM_PER_CHIP, SPM_SELECT_MODULE, 0x00, 2, 4, 0,
                 GFX10_CPF_PERFCOUNTER0_SELECT, GFX10_CPF_PERFCOUNTER0_SELECT1},
    [SPM_SPI] = {"SPI", "wave launcher", SPM_PER_ENGINE, SPM_SELECT_MODULE, 0x05, 8, 16, 4,
                 GFX10_SPI_PERFCOUNTER0_SELECT, GFX10_SPI_PERFCOUNTER0_SELECT1},
    [SPM_TA] = {"TA", "texture addresser", SPM_PER_CU, SPM_SELECT_MODULE, 0x08, 5, 4, 8, GFX10_TA_PERFCOUNTER0_SELECT,
                GFX10_TA_PERFCOUNTER0_SELECT1},
    [SPM_TD] = {"TD", "texture filter and ray intersector", SPM_PER_CU, SPM_SELECT_MODULE, 0x09, 6, 4, 8,
                GFX10_TD_PERFCOUNTER0_SELECT, GFX10_TD_PERFCOUNTER0_SELECT1},
    [SPM_TCP] = {"TCP", "L0 vector cache", SPM_PER_CU, SPM_SELECT_MODULE, 0x0a, 7, 8, 8, GFX10_TCP_PERFCOUNTER0_SELECT,
                 GFX10_TCP_PERFCOUNTER0_SELECT1},
    [SPM_GL1C] = {"GL1C", "L1 cache", SPM_PER_L1_QUARTER, SPM_SELECT_MODULE, 0x23, 12, 4, 8,
                  GFX10_GL1C_PERFCOUNTER0_SELECT, GFX10_GL1C_PERFCOUNTER0_SELECT1},
    [SPM_GL2C] = {"GL2C", "L2 cache", SPM_PER_L2_BLOCK, SPM_SELECT_MODULE, 0x26, 8, 8, 8,
                  GFX10_GL2C_PERFCOUNTER0_SELECT, GFX10_GL2C_PERFCOUNTER0_SELECT1},
    [SPM_GCEA] = {"GCEA", "memory arbiter", SPM_PER_L2_BLOCK, SPM_SELECT_MODULE, 0x1d, 11, 4, 0,
                  GFX10_GCEA_PERFCOUNTER2_SELECT, GFX10_GCEA_PERFCOUNTER2_SELECT1},
    [SPM_GCEA_CPWD] = {"GCEA_CPWD", "memory arbiter of the front end", SPM_PER_CHIP, SPM_SELECT_MODULE, 0x36, 11, 4, 0,
                       GFX12_GC_EA_CPWD_PERFCOUNTER0_SELECT, GFX12_GC_EA_CPWD_PERFCOUNTER0_SELECT1},
    [SPM_GCEA_SE] = {"GCEA_SE", "memory arbiter of the L2 cache", SPM_PER_L2_BLOCK, SPM_SELECT_MODULE, 0x37, 19, 4, 0,
                     GFX12_GC_EA_SE_PERFCOUNTER0_SELECT, GFX12_GC_EA_SE_PERFCOUNTER0_SELECT1},
};

enum spm_family spm_family_of(enum gpu_generation generation, const char *chip_name)
{
    static const enum spm_family families[GPU_GENERATION_COUNT] = {SPM_VEGA,  SPM_NAVI1, SPM_NAVI2,
                                                                   SPM_NAVI3, SPM_STRIX, SPM_NAVI4};
    bool halo = generation == GPU_GFX11_5 && (strstr(chip_name, "STRIX_HALO") || strstr(chip_name, "GFX1151"));
    return halo ? SPM_STRIX_HALO : families[generation];
}

struct spm_block spm_block_of(enum spm_block_id id, enum spm_family family)
{
    struct spm_block block = blocks[id];
    if (family == SPM_NAVI4 && (id == SPM_GL1C || id == SPM_GL2C))
        block.slots = 16;
    if (family == SPM_NAVI4 && id == SPM_SPI) {
        block.slots = 24;
        block.select1 = GFX12_SPI_PERFCOUNTER0_SELECT1;
    }
    return block;
}

unsigned spm_block_capacity(enum spm_block_id id, enum spm_family family)
{
    struct spm_block block = spm_block_of(id, family);
    if (family == SPM_VEGA)
        return VEGA_EVENTS;
    return block.kind == SPM_SELECT_WIRE ? block.slots / 2 : block.slots;
}

const struct spm_event *spm_event_named(const char *name, unsigned families)
{
    for (const struct spm_event *event = spm_events; event < spm_events + spm_event_count; event++)
        if ((event->families & families) && text_same(name, event->name))
            return event;
    return NULL;
}

const struct spm_event *spm_event_in_file(uint32_t block_file_id, uint32_t number, enum spm_family family)
{
    for (const struct spm_event *event = spm_events; event < spm_events + spm_event_count; event++)
        if (event->number == number && (event->families & family) && blocks[event->block].file_id == block_file_id)
            return event;
    return NULL;
}

const char *spm_event_source(const struct spm_event *event, enum spm_family family)
{
    return event->block == SPM_GCEA ? "Mesa 26.1.6" : family == SPM_VEGA ? "Linux 6.12" : "PAL c5e8000";
}
