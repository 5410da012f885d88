/* Follows a wave through its code. The trace holds no addresses but those of jumps: each step tells only what kind of
 * instruction ran, and whether a branch was taken. */
#pragma once

#include "decode/steps.h"

#define PATH_LOST UINT32_MAX

/* What following needs to know of an instruction. */
struct path_node {
    uint64_t offset;
    int64_t branch_offset; /* Where a branch goes. */
    uint8_t kind;
};

struct path_node path_node_of(const char *text, const uint8_t *code, uint64_t offset, size_t size_bytes);

struct path {
    const struct path_node *nodes;
    uint32_t node_count;
    uint32_t next; /* Or PATH_LOST. */
};

/* The path is lost if no instruction starts there. */
void path_go_to(struct path *path, uint64_t offset);

/* Gives the instruction that the step ran, or PATH_LOST if it does not fit, and then the path stays where it was.
 * After a STEP_JUMP the caller must set the path anew. */
uint32_t path_take_step(struct path *path, enum step_kind step, bool barrier_waits_are_silent);
