#include "sim/kernel/scheduler.h"

#include "sim/clock.h"
#include "sim/engine/spm.h"
#include "sim/engine/trace.h"
#include "sim/kernel/descriptor.h"
#include "sim/kernel/device.h"
#include "sim/kernel/info.h"
#include "sim/report.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>
#include <utlist.h>

#define POLL_INTERVAL_NS 100000
#define HANG_POLL_INTERVAL_NS (10 * NS_PER_MS)
#define MAX_TIMES_OVERTAKEN 8

static struct job *jobs; /* Unfinished, the oldest first. */
static pthread_cond_t work_added = PTHREAD_COND_INITIALIZER;
static unsigned busy_rings[IP_COUNT];
static int64_t slow_ring_opens_ns[IP_COUNT]; /* 0 while no job waits for it. */
static bool hung, has_hung;
static struct resets resets;

static bool is_ready(const struct job *job)
{
    unsigned needed[IP_COUNT] = {0};
    for (unsigned i = 0; i < job->stream_count; i++) {
        enum ip ip = job->streams[i].ip;
        if (busy_rings[ip] + ++needed[ip] > ring_rules[ip].count)
            return false;
    }
    return !job->started->signalled && fence_signalled(job->dependencies);
}

/* A slow ring stays shut for a while once a job is ready for it, so that later jobs can overtake. */
static int64_t earliest_start_ns(const struct job *job, int64_t now_ns)
{
    int64_t start_ns = now_ns;
    for (unsigned i = 0; i < job->stream_count; i++) {
        enum ip ip = job->streams[i].ip;
        if (!slow_ring_opens_ns[ip])
            slow_ring_opens_ns[ip] = now_ns + settings.ring_delay_ns[ip];
        start_ns = MAX(start_ns, slow_ring_opens_ns[ip]);
    }
    return start_ns;
}

/* The newest job that can start: the order in which a missing dependency does the most harm. */
static struct job *pick(int64_t *wake_ns)
{
    int64_t now_ns = clock_now_ns();
    struct job *picked = NULL;
    for (struct job *job = jobs; job; job = job->next) {
        if (!is_ready(job))
            continue;
        int64_t start_ns = earliest_start_ns(job, now_ns);
        if (start_ns > now_ns)
            *wake_ns = MIN(*wake_ns, start_ns);
        else if (!picked || picked->times_overtaken++ < MAX_TIMES_OVERTAKEN)
            picked = job;
    }
    return picked;
}

static void start(struct job *job)
{
    for (unsigned i = 0; i < job->stream_count; i++) {
        busy_rings[job->streams[i].ip]++;
        slow_ring_opens_ns[job->streams[i].ip] = 0;
    }
    job->started->signalled = true;
}

static void finish(struct job *job)
{
    for (unsigned i = 0; job->started->signalled && i < job->stream_count; i++)
        busy_rings[job->streams[i].ip]--;
    DL_DELETE(jobs, job);
    vm_collect(job->vm);

    if (job->user_fence && !job->finished->cancelled) {
        uint64_t *word = (uint64_t *)job->user_fence->memory + job->user_fence_offset_bytes / sizeof(uint64_t);
        __atomic_store_n(word, job->sequence, __ATOMIC_RELEASE);
    }
    job->started->signalled = job->finished->signalled = true;
    job_destroy(job);
    descriptor_announce_fences();
    device_wake_waiters();
}

/* Runs a job until it ends or waits. The lock is dropped meanwhile, so that the program's ioctls do not wait. */
static bool run(struct job *job)
{
    device_unlock();
    bool ended = true;
    for (unsigned i = 0; i < job->stream_count; i++)
        ended &= stream_run(&job->streams[i]);
    report_flush();
    device_lock();
    if (ended)
        finish(job);
    return ended;
}

/* Gives each job that is waiting on memory another try. True if one of them ended. */
static bool resume_waiting(int64_t *wake_ns)
{
    for (struct job *job = jobs; job; job = job->next) {
        if (!job->started->signalled)
            continue;
        if (run(job))
            return true;
        *wake_ns = clock_now_ns() + POLL_INTERVAL_NS;
    }
    return false;
}

static void cancel_oldest(void)
{
    jobs->finished->cancelled = true;
    finish(jobs);
}

static void end_hang(void)
{
    resets.of_any_kind += settings.hang == HANG_OTHER_RESET || settings.hang >= HANG_RING_RESET;
    resets.unplugged = settings.hang == HANG_UNPLUGGED;
    if (settings.hang >= HANG_RESET) {
        trace_reset();
        spm_reset();
        resets.of_gpu++;
    }
    if (settings.hang == HANG_JOB_KILLED)
        cancel_oldest();
    while (settings.hang >= HANG_RING_RESET && jobs)
        cancel_oldest();
}

static void hang(void)
{
    has_hung = true;
    hung = settings.hang == HANG_FOREVER;
    device_wake_waiters();
    /* A reset needs a job that does not end, and that of a ring takes the one behind it too. */
    while (!hung && (!jobs || (settings.hang == HANG_RING_RESET && !jobs->next)))
        device_wait_on(&work_added, FOREVER);
    while (settings.hang_until_path && access(settings.hang_until_path, F_OK) != 0)
        device_wait(clock_now_ns() + HANG_POLL_INTERVAL_NS);
    end_hang();
}

static void *gpu_thread(void *unused)
{
    device_lock();
    while (!hung) {
        int64_t wake_ns = FOREVER;
        if (settings.hang && !has_hung && trace_running_in(NULL)) {
            hang();
            continue;
        }
        if (resume_waiting(&wake_ns))
            continue;
        struct job *job = pick(&wake_ns);
        if (job) {
            start(job);
            run(job);
        } else {
            device_wait_on(&work_added, wake_ns);
        }
    }
    device_unlock();
    return unused;
}

static void start_thread(void)
{
    /* The program's signals belong to its own threads. */
    sigset_t all, previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    pthread_t thread;
    int error = pthread_create(&thread, NULL, gpu_thread, NULL);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    if (error)
        fatal("cannot start the GPU thread: %s", strerror(error));
    pthread_setname_np(thread, "sqtt-sim");
    pthread_detach(thread);
}

void scheduler_add(struct job *job)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_thread);
    DL_APPEND(jobs, job);
    pthread_cond_signal(&work_added);
}

uint64_t scheduler_oldest_serial(const struct vm *vm)
{
    for (const struct job *job = jobs; job; job = job->next)
        if (job->vm == vm)
            return job->serial;
    return UINT64_MAX;
}

struct fence *scheduler_jobs_using(const struct buffer *buffer)
{
    struct fence *fence = NULL;
    for (const struct job *job = jobs; job; job = job->next)
        if (buffer_list_makes_resident(job->buffers, buffer))
            fence_accumulate(&fence, job->finished);
    return fence;
}

bool scheduler_drain(const struct vm *vm)
{
    /* One fence for what is there now: at exit, other threads may still be submitting. */
    struct fence *pending = NULL;
    for (const struct job *job = jobs; job; job = job->next)
        if (!vm || job->vm == vm)
            fence_accumulate(&pending, job->finished);
    while (!hung && !fence_signalled(pending))
        device_wait(FOREVER);
    fence_unref(pending);
    return !hung;
}

bool scheduler_is_hung(void)
{
    return hung;
}

struct resets scheduler_resets(void)
{
    return resets;
}
