/* The streaming counters: each block's selects, the muxsel RAMs, and the ring that gets their samples. */
#pragma once

#include "sim/engine/stream.h"

#define SPM_FIRST_REGISTER 0x36000u

bool spm_needs_cam_reset(uint32_t address);

/* A reset of the whole GPU ends the counting, and no samples are written. */
void spm_reset(void);

/* Ignores the registers of others. */
void spm_write_register(struct stream *stream, uint32_t address, uint32_t value, uint32_t grbm_index);
