/* What the steps of model_load share. They return false when memory runs out, unless they set the problem. */
#pragma once

#include "analysis/code_map.h"
#include "analysis/load.h"
#include "decode/path.h"

#include <stdatomic.h>

#define DEEPEST_LABEL 128

struct clock_span {
    uint64_t begin, end;
};

/* What an event's marker said, beyond its row in the model. */
struct mark {
    struct clock_span clocks;
    uint64_t key; /* By which each engine knows it again. */
    uint64_t pipeline_hash;
    uint32_t next_on_pipe;
    bool is_unmarked; /* A dispatch in a raw stream without markers. */
};

struct clock_reading {
    uint64_t shader_clocks, gpu_ticks;
};

/* The markers of one engine. Every engine gets every marker, and this one's clock stands for all. */
struct annotations {
    ARRAY(struct mark) marks;                         /* One for each of the model's events, */
    ARRAY(struct clock_span) labels, command_buffers; /* labels and command buffers. */
    uint32_t first_on_pipe[TOKEN_PIPES];
    ARRAY(struct clock_reading) readings;
    unsigned reading_bits;
    uint64_t first_activity; /* The first marker or wave. */
};

/* What the engines could not make sense of. */
struct flaws {
    uint64_t unknown_tokens, first_unknown_offset;
    uint64_t ends_without_start, starts_without_end;
    uint64_t steps, unmatched_steps;
};

struct loader {
    struct model *model;
    const struct input *input;
    const struct load_request *request;
    struct problem *problem;
    bool needs_markers;
    struct annotations annotations;
    struct code_map code;
    ARRAY(struct path_node) path_nodes; /* One for each of the model's instructions. */
    struct flaws flaws;
    uint64_t total_bytes;
    atomic_uint_least64_t done_bytes;
};

bool load_queues(struct loader *loader);
bool load_annotations(struct loader *loader);
bool load_trace_clock(struct loader *loader);
bool load_pipelines(struct loader *loader);
bool load_kernels(struct loader *loader);
bool load_instructions(struct loader *loader);
bool load_engines(struct loader *loader);
bool load_work_times(struct loader *loader);
bool load_summary_labels(struct loader *loader);
bool load_cautions(struct loader *loader);

/* The first queue of the type, which is added if there is none. NO_INDEX when memory runs out. */
uint32_t queue_of_type(struct model *model, enum queue_type type);

/* These give NO_INDEX if there is none. */
uint32_t frame_of_number(const struct model *model, uint64_t number);
uint32_t pipeline_of_hash(const struct model *model, uint64_t hash);
