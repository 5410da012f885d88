/* The thread that stands for the GPU: it picks among the jobs that are ready and runs their streams. */
#pragma once

#include "sim/kernel/job.h"

/* Takes over the job. */
void scheduler_add(struct job *job);

/* UINT64_MAX if the VM has no unfinished job. */
uint64_t scheduler_oldest_serial(const struct vm *vm);

/* A new reference to a fence for the unfinished jobs that keep the buffer resident. */
struct fence *scheduler_jobs_using(const struct buffer *buffer);

/* Waits for the jobs of a VM, or of all if it is NULL. False if the device has hung. */
bool scheduler_drain(const struct vm *vm);

/* For good. */
bool scheduler_is_hung(void);

/* Only a reset of the whole GPU ends the trace. */
struct resets {
    unsigned of_any_kind, of_gpu;
    bool unplugged;
};
struct resets scheduler_resets(void);
