/* Reads and checks .rgp files, ours and RADV's. It shares only the layout in format.h with the writer. */
#pragma once

#include "common/array.h"
#include "common/problem.h"
#include "rgp/counter_reader.h"
#include "rgp/format.h"

struct rgp_shader {
    char api_stage[16], hardware_stage[8]; /* Without the metadata's leading dot. */
    uint64_t offset;                       /* From the object's base address. */
    const uint8_t *code;
    uint64_t size_bytes;
    uint64_t vgprs, sgprs, lds_bytes, scratch_bytes, wave_size;
};

struct rgp_code_object {
    uint64_t hash;
    ARRAY(struct rgp_shader) shaders;
};

struct rgp_stream {
    struct rgp_sqtt_desc desc;
    const uint8_t *tokens;
    size_t size_bytes;
};

/* Points into the bytes that it was read from. */
struct rgp_file {
    struct rgp_file_header header;
    struct rgp_asic_info asic;
    bool has_generation;
    enum gpu_generation generation;
    ARRAY(struct rgp_code_object) code_objects; /* By ascending hash. */
    ARRAY(struct rgp_loader_event) loader_events;
    ARRAY(struct rgp_pso_correlation) correlations;
    ARRAY(struct rgp_queue) queues;
    ARRAY(struct rgp_queue_event) queue_events;
    ARRAY(struct rgp_clock_calibration) calibrations;
    ARRAY(struct rgp_stream) streams;
    struct rgp_counters counters;
};

/* The problem names the chunk and the offset at fault. Call rgp_file_finish whatever the result. */
bool rgp_read(struct rgp_file *file, const void *data, size_t size_bytes, struct problem *problem);
void rgp_file_finish(struct rgp_file *file);

/* NULL if there is none. */
const struct rgp_code_object *rgp_find_code_object(const struct rgp_file *file, uint64_t hash);
