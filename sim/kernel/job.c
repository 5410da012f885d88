#include "sim/kernel/job.h"

#include "sim/util.h"

#include <stdlib.h>

struct job *job_create(struct vm *vm, uint32_t context_id)
{
    struct job *job = allocate(1, sizeof(*job));
    job->vm = vm;
    job->context_id = context_id;
    job->started = fence_create();
    job->finished = fence_create();
    return job;
}

void job_destroy(struct job *job)
{
    for (unsigned i = 0; i < job->stream_count; i++)
        free(job->streams[i].ibs);
    buffer_list_unref(job->buffers);
    buffer_unref(job->user_fence);
    fence_unref(job->dependencies);
    fence_unref(job->started);
    fence_unref(job->finished);
    free(job);
}
