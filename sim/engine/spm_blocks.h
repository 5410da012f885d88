/* The select registers of each instance of each block, and the signal that they put on each wire. */
#pragma once

#include "sim/engine/signal.h"

#define SPM_GLOBAL_SEGMENT 8

/* Sixteen bits of a sample. */
struct spm_tap {
    struct signal_source source;
    unsigned mode; /* The select's SPM_MODE. 0 where nothing is counted. */
    bool odd;
};

bool spm_is_select(uint32_t address);
void spm_write_select(uint32_t address, uint32_t value, uint32_t grbm_index);

/* `segment` is an engine or SPM_GLOBAL_SEGMENT. */
struct spm_tap spm_follow_muxsel(unsigned segment, uint16_t muxsel);
uint16_t spm_tap_value(const struct spm_tap *tap, uint32_t sample, uint32_t interval_clocks);
