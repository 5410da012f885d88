/* What a packet waits for, flushes and invalidates. */
#pragma once

#include "gpu/generation.h"

#include <stdint.h>

/* Takes a whole packet of any kind. Gives BARRIER_ flags. */
uint32_t flush_flags_of(enum gpu_generation generation, const uint32_t *packet);
