/* Taking the buffers or the clocks from a running trace can hang the GPU. A trace whose stop did not come in time
 * keeps them, and a thread gives them back when the stop ends after all or the GPU is reset. */
#include "amdgpu/kernel.h"
#include "amdgpu/trace.h"
#include "common/log.h"
#include "common/thread.h"

#include <errno.h>
#include <unistd.h>

#define CHECK_INTERVAL_US 50000

static bool query_context(const struct tracer *tracer, uint32_t operation, union drm_amdgpu_ctx *answer)
{
    return kernel_context_call(tracer->device.fd, tracer->claim.context_id, operation, 0, answer) == 0;
}

bool trace_is_off(const struct trace *trace, int error)
{
    /* The kernel cancels the jobs of an innocent context only after a reset of the whole GPU. */
    if (!error || error == ECANCELED || error == ENODEV)
        return true;
    /* The reset of one ring leaves the trace on, and never loses memory. */
    union drm_amdgpu_ctx answer;
    return query_context(trace->tracer, AMDGPU_CTX_OP_QUERY_STATE2, &answer) &&
           (answer.out.state.flags & AMDGPU_CTX_QUERY2_FLAGS_VRAMLOST);
}

bool trace_saw_reset(struct trace *trace)
{
    /* This form of the query tells of each reset once, so that later traces on the same context can succeed. */
    union drm_amdgpu_ctx answer;
    if (query_context(trace->tracer, AMDGPU_CTX_OP_QUERY_STATE, &answer))
        trace->tracer->resets += answer.out.state.reset_status != AMDGPU_CTX_NO_RESET;
    return trace->tracer->resets != trace->resets_before;
}

/* The recovery's lock is held. */
static void free_stopped(struct tracer *tracer)
{
    for (struct trace **link = &tracer->recovery.abandoned, *trace; (trace = *link);) {
        if (!trace_is_off(trace, trace_wait_for_stop(trace, 0))) {
            link = &trace->next_abandoned;
            continue;
        }
        *link = trace->next_abandoned;
        trace_count_as_stuck(trace, false);
        trace_free(trace);
        log_line(LOG_INFO, "the failed trace has stopped after all, and no longer holds the GPU");
    }
}

static void *watch(void *argument)
{
    struct tracer *tracer = argument;
    struct recovery *recovery = &tracer->recovery;
    for (bool watching = true; watching;) {
        usleep(CHECK_INTERVAL_US);
        pthread_mutex_lock(&recovery->lock);
        free_stopped(tracer);
        watching = recovery->watching = recovery->abandoned && !recovery->closing;
        pthread_mutex_unlock(&recovery->lock);
    }
    return NULL;
}

/* It waits for nothing but its pause. */
static void join_watcher(struct recovery *recovery)
{
    if (recovery->has_thread)
        pthread_join(recovery->thread, NULL);
    recovery->has_thread = false;
}

void recovery_adopt(struct trace *trace)
{
    struct tracer *tracer = trace->tracer;
    struct recovery *recovery = &tracer->recovery;
    pthread_mutex_lock(&recovery->lock);
    trace->next_abandoned = recovery->abandoned;
    recovery->abandoned = trace;
    free_stopped(tracer);
    if (recovery->abandoned && !recovery->watching) {
        join_watcher(recovery);
        recovery->watching = recovery->has_thread = thread_start(&recovery->thread, "sqtt-recover", watch, tracer);
    }
    pthread_mutex_unlock(&recovery->lock);
}

void recovery_check(struct tracer *tracer)
{
    pthread_mutex_lock(&tracer->recovery.lock);
    free_stopped(tracer);
    pthread_mutex_unlock(&tracer->recovery.lock);
}

void recovery_finish(struct tracer *tracer)
{
    tracer->recovery.closing = true;
    join_watcher(&tracer->recovery);
}
