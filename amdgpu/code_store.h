/* The shaders of one capture, read from GPU memory when work that runs them is submitted. */
#pragma once

#include "amdgpu/hidden_memory.h"
#include "common/capture.h"
#include "pm4/shader_state.h"

struct code_store {
    struct tapped_file *file;
    struct hidden_memory hidden;
    enum gpu_generation generation;
    const _Atomic uint32_t *shader_releases; /* Advances whenever an address may come to hold other code. */
    struct stored_shader *by_address;
    struct seen_pipeline *seen;
    struct pipeline_name *names;
    ARRAY(void *) code;
    ARRAY(struct capture_pipeline) pipelines;
    bool out_of_memory;
};

/* None where no anchor told them. */
struct ray_functions {
    const struct ray_function *items;
    size_t count;
};

/* Adds the pipeline if it is new, and gives a hash of its code that is the same in every run. The file is locked. */
uint64_t code_store_identify(struct code_store *store, const struct shader_set *shaders, struct shader_state *state,
                             struct ray_functions functions);

/* Pipelines with the same code have one hash, which gets each of their names, as far as they fit. */
void code_store_name(struct code_store *store, uint64_t hash, const char *name);

/* Gives `pipelines` their names, once no more will come. */
void code_store_apply_names(struct code_store *store);

void code_store_finish(struct code_store *store);
