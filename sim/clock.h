/* GPU time. Every clock is derived from CLOCK_MONOTONIC, so they never drift apart. */
#pragma once

#include <stdint.h>

int64_t clock_now_ns(void);

/* The counter behind timestamps and AMDGPU_INFO_TIMESTAMP. */
uint64_t clock_gpu_ticks(void);

uint64_t clock_cycles(int64_t duration_ns, uint32_t khz);

/* The clocks at an AMDGPU_CTX_STABLE_PSTATE_* level. */
uint32_t clock_shader_khz(unsigned pstate);
uint32_t clock_memory_khz(unsigned pstate);
