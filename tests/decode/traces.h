/* The streams from real hardware in the reference folder. */
#pragma once

#include "tests/decode/decoded.h"

#include <filesystem>

struct Trace {
    std::string stem; /* The path that ".expected.json" or ".waves.tsv" completes. */
    gpu_generation generation;
    std::string bytes;

    bool has(const std::string &suffix) const
    {
        return std::filesystem::exists(stem + suffix);
    }
};

/* Every .sqtt file, and every engine of every .rgp file. A folder's name gives the chip. */
std::vector<Trace> real_traces();
