/* Reads the ring that the GPU wrote. */
#pragma once

#include "common/counters.h"
#include "spm/layout.h"

/* Fills in the samples of `counters`, oldest first. Where they would take more than `most_bytes`, or the ring has
 * wrapped, it keeps the latest and sets `lost_earliest`. False when memory runs out. */
bool spm_decode(struct capture_counters *counters, const struct spm_request *request, const struct spm_layout *layout,
                const void *ring, uint64_t most_bytes);

bool spm_ring_has_wrapped(const struct spm_layout *layout, const void *ring);
