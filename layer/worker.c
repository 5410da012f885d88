#include "layer/worker.h"

#include <sys/resource.h>
#include <unistd.h>
#include <utlist.h>

#define WORKER_NICENESS 10

static void *run_tasks(void *argument)
{
    struct worker *worker = argument;
    /* The program's threads come first, and this one inherits the priority of the one that presents. */
    pthread_setschedparam(pthread_self(), SCHED_BATCH, &(struct sched_param){0});
    setpriority(PRIO_PROCESS, gettid(), WORKER_NICENESS);
    pthread_mutex_lock(&worker->lock);
    while (worker->tasks || !worker->stopping) {
        if (!worker->tasks) {
            pthread_cond_wait(&worker->changed, &worker->lock);
            continue;
        }
        struct task task = *worker->tasks;
        worker->tasks = task.next;
        pthread_mutex_unlock(&worker->lock);
        task.run(task.argument);
        pthread_mutex_lock(&worker->lock);
    }
    pthread_mutex_unlock(&worker->lock);
    return NULL;
}

void worker_init(struct worker *worker)
{
    *worker = (struct worker){.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
}

bool worker_add(struct worker *worker, struct task *task)
{
    pthread_mutex_lock(&worker->lock);
    if (!worker->started)
        worker->started = thread_start(&worker->thread, "sqtt-capture", run_tasks, worker);
    bool started = worker->started;
    if (started)
        LL_APPEND(worker->tasks, task);
    pthread_mutex_unlock(&worker->lock);
    pthread_cond_signal(&worker->changed);
    return started;
}

bool worker_stop(struct worker *worker, uint64_t timeout_ns)
{
    pthread_mutex_lock(&worker->lock);
    worker->stopping = true;
    bool started = worker->started;
    pthread_mutex_unlock(&worker->lock);
    pthread_cond_signal(&worker->changed);
    if (!started || thread_join(worker->thread, timeout_ns))
        return true;
    pthread_mutex_lock(&worker->lock);
    worker->tasks = NULL;
    pthread_mutex_unlock(&worker->lock);
    return false;
}
