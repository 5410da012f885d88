/* Code objects: ELF files with PAL's MessagePack metadata. */
#pragma once

#include "common/capture.h"
#include "rgp/bytes.h"

/* Stages of one pipeline that lie close together. RGP finds a shader at the base plus its symbol's offset. */
struct code_object {
    uint64_t hash, api_hash;
    uint64_t base_address;
    const struct capture_pipeline *pipeline;
    enum hardware_stage stages[STAGE_COUNT]; /* By ascending address. */
    unsigned stage_count;
};

/* Returns how many objects the pipeline's code makes. */
unsigned code_objects_of(const struct capture_pipeline *pipeline, struct code_object objects[STAGE_COUNT]);

/* Adds a multiple of 4 bytes. */
void code_object_write(struct bytes *out, const struct code_object *object, enum gpu_generation generation);
