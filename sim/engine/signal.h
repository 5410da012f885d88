/* What each counter of the simulated chip counts. The tests know it too. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Blocks as an .rgp file numbers them. */
enum {
    SIGNAL_CPF = 0x00,
    SIGNAL_SQ = 0x06,
    SIGNAL_SQ_WGP = 0x31,
};

/* A global block has engine 0 and array 0. */
struct signal_source {
    uint8_t block, engine, array, index;
    uint16_t event;
};

/* Noise above a floor. The floors keep misses below requests and a unit's busy time below the GPU's, and take the
 * sequencer's first events, which count waves and cycles, beyond 16 bits. */
static inline uint32_t signal_value(struct signal_source source, uint32_t sample, uint32_t interval_clocks)
{
    uint64_t noise = (uint64_t)source.block << 56 | (uint64_t)source.engine << 52 | (uint64_t)source.array << 51 |
                     (uint64_t)source.index << 44 | (uint64_t)source.event << 32 | sample;
    for (int round = 0; round < 2; round++)
        noise = (noise ^ noise >> 31) * UINT64_C(0x9e3779b97f4a7c15);
    bool sequencer = source.block == SIGNAL_SQ || source.block == SIGNAL_SQ_WGP;
    uint32_t least = sequencer && source.event < 32 ? 100000 : source.event < 16 ? 2000 : 500, range = least;
    if (source.block == SIGNAL_CPF)
        least = 4000, range = 97;
    return (uint32_t)((least + (noise >> 32) % range) * interval_clocks / 4096);
}
