/* The blocks that can stream counters, and their events. */
#pragma once

#include "gpu/chip.h"

/* Chips that number their events alike. scripts/extract-counters has the same bits. */
enum spm_family {
    SPM_VEGA = 1 << 0,
    SPM_NAVI1 = 1 << 1,
    SPM_NAVI2 = 1 << 2,
    SPM_NAVI3 = 1 << 3,
    SPM_STRIX = 1 << 4,
    SPM_STRIX_HALO = 1 << 5,
    SPM_NAVI4 = 1 << 6,
};
#define SPM_ANY_FAMILY 0x7f
#define SPM_GFX10 (SPM_NAVI1 | SPM_NAVI2)
#define SPM_GFX11 (SPM_NAVI3 | SPM_STRIX | SPM_STRIX_HALO)

enum spm_block_id {
    SPM_SQ_WGP,
    SPM_SQ,
    SPM_SQG,
    SPM_CPF,
    SPM_SPI,
    SPM_TA,
    SPM_TD,
    SPM_TCP,
    SPM_GL1C,
    SPM_GL2C,
    SPM_GCEA,
    SPM_GCEA_CPWD,
    SPM_GCEA_SE,
    SPM_BLOCK_COUNT
};

/* What has one instance of a block. The first two write to the global segment. */
enum spm_scope {
    SPM_PER_CHIP,
    SPM_PER_L2_BLOCK,
    SPM_PER_ENGINE,
    SPM_PER_L1_QUARTER,
    SPM_PER_WGP,
    SPM_PER_CU,
};

/* A wire carries two slots of 16 bits, even and odd, or one counter of 32 in both. */
enum spm_select_kind {
    SPM_SELECT_MODULE, /* Two registers and one mode for four slots. */
    SPM_SELECT_WIRE,   /* A register for each wire, which always counts in 32 bits. */
    SPM_SELECT_SLOT,   /* A register for each slot. */
};

struct spm_block {
    const char *name, *description;
    enum spm_scope scope;
    enum spm_select_kind kind;
    uint8_t file_id, muxsel_id;
    uint8_t slots;
    uint8_t select_stride;
    uint32_t select, select1;
};

struct spm_event {
    const char *name;
    uint16_t number;
    uint8_t families;
    uint8_t block; /* enum spm_block_id */
};

/* A name has an entry for each number that it has. */
extern const struct spm_event spm_events[];
extern const size_t spm_event_count;

/* `chip_name` may be any text that holds the chip's name or ISA. */
enum spm_family spm_family_of(enum gpu_generation generation, const char *chip_name);

struct spm_block spm_block_of(enum spm_block_id id, enum spm_family family);

/* How many events of the block can be counted at once. */
unsigned spm_block_capacity(enum spm_block_id id, enum spm_family family);

/* NULL if none of `families` has it. The name may be in any letter case. */
const struct spm_event *spm_event_named(const char *name, unsigned families);
const struct spm_event *spm_event_in_file(uint32_t block_file_id, uint32_t number, enum spm_family family);

/* Where its number comes from. */
const char *spm_event_source(const struct spm_event *event, enum spm_family family);
