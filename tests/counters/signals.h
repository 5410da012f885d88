/* What a counter must have counted on the simulator. */
#pragma once

extern "C" {
#include "gpu/info.h"
#include "sim/engine/signal.h"
#include "spm/catalogue.h"
}

#include <string>
#include <vector>

/* The instances that exist, in the file's order. */
inline std::vector<signal_source> sources_of(const gpu_info &info, const spm_event &event)
{
    spm_block block = spm_block_of(spm_block_id(event.block), spm_family_of(info.generation, info.chip->name));
    std::vector<signal_source> sources;
    auto add = [&](bool exists, unsigned engine, unsigned array, unsigned index) {
        if (exists)
            sources.push_back({block.file_id, uint8_t(engine), uint8_t(array), uint8_t(index), event.number});
    };
    add(block.scope == SPM_PER_CHIP, 0, 0, 0);
    for (unsigned index = 0; index < info.report.num_tcc_blocks; index++)
        add(block.scope == SPM_PER_L2_BLOCK && !(info.report.tcc_disabled_mask >> index & 1), 0, 0, index);
    for (unsigned engine = 0; engine < info.engine_count; engine++) {
        add(block.scope == SPM_PER_ENGINE && info.cu_mask[engine][0], engine, 0, 0);
        for (unsigned place = 0; place < 32; place++) {
            unsigned array = place / 16, index = place % 16, cus = info.cu_mask[engine][array];
            add(block.scope == SPM_PER_L1_QUARTER && cus && index < 4, engine, array, index);
            add(block.scope == SPM_PER_WGP && (cus >> 2 * index & 1), engine, array, index);
            add(block.scope == SPM_PER_CU && (cus >> index & 1), engine, array, index);
        }
    }
    return sources;
}

/* Over all instances. 0 for an event that the chip lacks. */
inline double total_signal(const gpu_info &info, const std::string &name, uint32_t sample, uint32_t interval = 4096)
{
    const spm_event *event = spm_event_named(name.c_str(), spm_family_of(info.generation, info.chip->name));
    double total = 0;
    for (signal_source source : event ? sources_of(info, *event) : std::vector<signal_source>{})
        total += signal_value(source, sample, interval);
    return total;
}

inline double fetched_bytes(const gpu_info &info, uint32_t sample, uint32_t interval = 4096)
{
    double bytes = 0;
    for (int size : {32, 64, 96, 128, 256})
        bytes += size * total_signal(info, "GL2C_EA_RDREQ_" + std::to_string(size) + "B", sample, interval);
    return bytes;
}
