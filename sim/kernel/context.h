/* Contexts, and the sequence of jobs that each has on each ring. */
#pragma once

#include "sim/kernel/fence.h"
#include "sim/kernel/ioctl.h"
#include "sim/kernel/scheduler.h"

#define MAX_RINGS 4
#define JOBS_IN_FLIGHT 32

struct entity {
    uint64_t last_sequence;
    /* By sequence number, modulo their count. */
    struct fence *started[JOBS_IN_FLIGHT], *finished[JOBS_IN_FLIGHT];
    struct fence *last_job; /* Also counts gangs led by another ring, which take no sequence number here. */
};

struct context {
    struct resets resets_at_creation;
    unsigned resets_at_query;
    struct entity entities[IP_COUNT][MAX_RINGS];
};

/* NULL if there is no such context or ring. */
struct entity *context_find_entity(struct file *file, uint32_t context_id, uint32_t ip, uint32_t instance,
                                   uint32_t ring);

/* Lends the fence of a job, or NULL for one so old that it must be done. */
int entity_find_fence(const struct entity *entity, uint64_t sequence, bool started_is_enough, struct fence **fence_out);

/* One of its jobs was cancelled. The kernel then refuses every call that names it. Takes NULL. */
bool entity_has_failed(const struct entity *entity);

/* Returns the job's sequence number. */
uint64_t entity_add_job(struct entity *entity, struct fence *started, struct fence *finished);

/* The deadline meant by the absolute timeout of an amdgpu ioctl. */
int64_t context_deadline_ns(uint64_t timeout_ns);

/* It was made before a reset that lost all memory, so the kernel takes no more of its jobs. */
bool context_is_lost(struct file *file, uint32_t context_id);

void context_close_all(struct file *file);

ioctl_handler context_ioctl, context_wait_ioctl;
