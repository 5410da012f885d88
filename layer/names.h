/* The names of the program's pipelines and shader modules. Safe from any thread. */
#pragma once

#include "amdgpu/anchor_texts.h"
#include "common/capture.h"

#define STAGE_SEPARATOR " + "

struct object_name {
    char text[PIPELINE_NAME_BYTES];
};

struct names {
    pthread_rwlock_t lock;
    struct anchor_texts *texts;
    struct named_object *objects;
};

void names_init(struct names *names, struct anchor_texts *texts);
void names_finish(struct names *names);

/* RADV's handles are addresses, so objects of different types never share one. NULL or "" takes the name away. */
void names_set(struct names *names, uint64_t handle, const char *name);

/* These give "" and 0 for an object without a name. */
struct object_name names_get(struct names *names, uint64_t handle);
uint32_t names_anchor_id(struct names *names, uint64_t handle);
