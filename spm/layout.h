/* Gives each event of a request a slot in its block, and each of its instances a place in the sample. From GFX10. */
#pragma once

#include "pm4/counters.h"
#include "spm/request.h"

/* Where an instance's value lies in a sample, in units of 16 bits. */
struct spm_place {
    uint16_t low, high;
};

struct spm_column {
    bool wide;      /* Both halves are read. */
    bool can_clamp; /* It counts in 16 bits. */
    uint32_t first_place, place_count;
};

struct spm_layout {
    struct pm4_counters program;               /* The ring is the caller's to fill in. */
    struct spm_column columns[SPM_MAX_EVENTS]; /* For each event of the request. */
    ARRAY(struct spm_place) places;            /* By engine, array and unit. */
    uint32_t simd_count;
    uint32_t pointer_unit_bytes;
};

/* Call spm_layout_finish whatever the result; it also takes a zeroed layout. */
bool spm_layout_init(struct spm_layout *layout, const struct gpu_info *info, const struct spm_request *request,
                     uint32_t interval_clocks, struct problem *problem);
void spm_layout_finish(struct spm_layout *layout);

static inline uint32_t spm_sample_bytes(const struct spm_layout *layout)
{
    return layout->program.sample_lines * COUNTER_LINE_BYTES;
}

/* Takes as many whole samples as fit, so that none is split where the ring wraps. */
void spm_layout_set_ring(struct spm_layout *layout, uint64_t address, uint32_t size_bytes);
