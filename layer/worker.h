/* The thread that does a device's slow work, one task after another. It starts with its first task. */
#pragma once

#include "common/thread.h"

struct task {
    void (*run)(void *argument);
    void *argument;
    struct task *next;
};

struct worker {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct task *tasks;
    pthread_t thread;
    bool started, stopping;
};

void worker_init(struct worker *worker);

/* The task must live until it runs. False only if the thread cannot be started. */
bool worker_add(struct worker *worker, struct task *task);

/* Lets the tasks end, as thread_join does. After a timeout no further task starts. */
bool worker_stop(struct worker *worker, uint64_t timeout_ns);
