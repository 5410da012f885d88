/* One accepted submission: a stream for each ring of its gang. */
#pragma once

#include "sim/engine/stream.h"
#include "sim/kernel/buffer_list.h"
#include "sim/kernel/fence.h"

#define MAX_GANG_SIZE 4

struct job {
    struct vm *vm;
    uint64_t serial; /* Counts the jobs of the VM. */
    uint32_t context_id;
    uint64_t sequence;
    struct stream streams[MAX_GANG_SIZE];
    unsigned stream_count;
    struct buffer_list *buffers;
    struct fence *dependencies, *started, *finished;
    struct buffer *user_fence;
    uint32_t user_fence_offset_bytes;
    unsigned times_overtaken;
    struct job *prev, *next;
};

struct job *job_create(struct vm *vm, uint32_t context_id);
void job_destroy(struct job *job);
