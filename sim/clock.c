#include "sim/clock.h"

#include "sim/settings.h"
#include "sim/util.h"

#include <amdgpu_drm.h>
#include <time.h>

int64_t clock_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

uint64_t clock_cycles(int64_t duration_ns, uint32_t khz)
{
    return (uint64_t)(duration_ns / NS_PER_MS * khz + duration_ns % NS_PER_MS * khz / NS_PER_MS);
}

uint64_t clock_gpu_ticks(void)
{
    /* An epoch of its own, beyond 32 bits, so that a missing calibration or a lost high half shows. */
    return UINT64_C(0x123400000000) + clock_cycles(clock_now_ns(), settings.chip->khz.counter);
}

static uint32_t level_khz(uint32_t min_khz, uint32_t max_khz, bool lowest, bool highest)
{
    /* Some kernels report no limits. */
    max_khz = max_khz ? max_khz : 1000000;
    min_khz = min_khz ? min_khz : max_khz / 4;
    if (lowest || highest)
        return lowest ? min_khz : max_khz;
    return (min_khz + max_khz) / 2;
}

uint32_t clock_shader_khz(unsigned pstate)
{
    return level_khz(settings.chip->khz.shader_min, settings.chip->khz.shader_max,
                     pstate == AMDGPU_CTX_STABLE_PSTATE_NONE || pstate == AMDGPU_CTX_STABLE_PSTATE_MIN_SCLK,
                     pstate == AMDGPU_CTX_STABLE_PSTATE_PEAK);
}

uint32_t clock_memory_khz(unsigned pstate)
{
    return level_khz(settings.chip->khz.memory_min, settings.chip->khz.memory_max,
                     pstate == AMDGPU_CTX_STABLE_PSTATE_NONE || pstate == AMDGPU_CTX_STABLE_PSTATE_MIN_MCLK,
                     pstate == AMDGPU_CTX_STABLE_PSTATE_PEAK);
}
