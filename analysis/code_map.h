/* Where the shaders' code is: in the input, and in the GPU's memory. */
#pragma once

#include "analysis/model.h"

struct shader_code {
    const uint8_t *bytes;
    uint64_t address; /* In its code object. */
    uint32_t code_object;
    enum hardware_stage stage;
};

struct code_range {
    uint64_t address;
    uint32_t shader;
};

struct code_map {
    ARRAY(struct shader_code) shaders; /* One for each of the model's. */
    ARRAY(struct code_range) ranges;
    bool has_sole_kernel; /* A wave whose address is not known can only have run the first shader. */
};

struct code_place {
    uint32_t shader; /* NO_INDEX if no code is known there. */
    uint64_t offset;
};

/* Call it once all the ranges are in. */
void code_map_sort(struct code_map *map);
void code_map_finish(struct code_map *map);

struct code_place code_at_address(const struct code_map *map, const struct model *model, uint64_t address);

/* Where a wave starts. `address` may be 0, and `pipeline` NO_INDEX. */
struct code_place code_of_wave(const struct code_map *map, const struct model *model, uint64_t address,
                               uint32_t pipeline, enum hardware_stage stage);
