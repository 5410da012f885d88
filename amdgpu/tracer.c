#include "amdgpu/tracer.h"

#include "amdgpu/job_editor.h"
#include "amdgpu/kernel.h"
#include "amdgpu/trace_result.h"
#include "common/clock.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX_TRACE_MIB 2000 /* Leaves room for the other chunks in a file with 31-bit offsets. */
#define STREAM_BYTES (SQTT_STREAM_DWORDS * sizeof(uint32_t))

enum trace_job {
    JOB_START,
    JOB_STOP,
    JOB_COUNT
};

struct trace {
    struct tracer *tracer;
    struct sqtt_config config;
    struct buffer results, packets;
    struct drm_amdgpu_cs_chunk_ib ibs[JOB_COUNT];
    struct job_editor editor;
    bool holds_claim, may_be_running;

    /* Guarded by the file's lock. */
    bool stop_wanted;
    uint64_t stop_after_ends;
    uint64_t sequences[JOB_COUNT];
    int errors[JOB_COUNT];
};

static void lock(struct tracer *tracer)
{
    pthread_mutex_lock(&tracer->tapped.file->lock);
}

static void unlock(struct tracer *tracer)
{
    pthread_mutex_unlock(&tracer->tapped.file->lock);
}

static tap_submitter submit_driver_job;

/* Runs after all that the device has submitted, and before all that it submits next. The file is locked. */
static int submit_own_job(struct trace *trace, enum trace_job job)
{
    struct tracer *tracer = trace->tracer;
    ARRAY(struct drm_amdgpu_cs_chunk_dep) earlier = {0};
    if (!ARRAY_RESERVE(&earlier, tracer->tapped.rings.count))
        return ENOMEM;
    ARRAY_FOR_EACH (ring, &tracer->tapped.rings)
        if (ring->last_job.handle)
            earlier.items[earlier.count++] = ring->last_job;

    struct drm_amdgpu_cs_chunk chunks[] = {
        kernel_chunk(AMDGPU_CHUNK_ID_IB, &trace->ibs[job], sizeof(trace->ibs[job])),
        kernel_chunk(AMDGPU_CHUNK_ID_DEPENDENCIES, earlier.items, earlier.count * sizeof(earlier.items[0])),
    };
    struct drm_amdgpu_cs_in submission = {.ctx_id = tracer->claim.context_id};
    int error = kernel_submit(tracer->device.fd, &submission, chunks, earlier.count ? 2 : 1, &trace->sequences[job]);
    free(earlier.items);
    if (error)
        return error;
    tracer->gate = (struct drm_amdgpu_cs_chunk_dep){AMDGPU_HW_IP_GFX, 0, 0, submission.ctx_id, trace->sequences[job]};
    tracer->gate_number++;
    tracer->tapped.submitter = submit_driver_job;
    return 0;
}

/* The file is locked. */
static void start_next(struct tracer *tracer)
{
    struct trace *trace = tracer->next;
    if (!trace || tracer->running || tracer->stuck)
        return;
    tracer->next = NULL;
    trace->errors[JOB_START] = submit_own_job(trace, JOB_START);
    trace->may_be_running = !trace->errors[JOB_START];
    tracer->running = trace->may_be_running ? trace : NULL;
}

/* The file is locked. After a failure the trace is still running, and a later call tries again. */
static void stop_running(struct tracer *tracer)
{
    struct trace *trace = tracer->running;
    trace->errors[JOB_STOP] = submit_own_job(trace, JOB_STOP);
    if (!trace->errors[JOB_STOP])
        tracer->running = NULL;
    start_next(tracer);
}

/* With anchors that could not be counted, waiting for more would take in the frames that follow. */
static bool awaits_work(const struct trace *trace)
{
    return trace->editor.counts.anchored_ends < trace->stop_after_ends && !trace->editor.counts.hidden_chains;
}

static void stop_if_due(struct tracer *tracer)
{
    const struct trace *trace = tracer->running;
    if (trace && trace->stop_wanted && !awaits_work(trace))
        stop_running(tracer);
}

static int submit_changed_job(struct tracer *tracer, struct driver_ring *ring, const struct drm_amdgpu_cs_in *original)
{
    struct drm_amdgpu_cs_chunk *chunks = calloc(original->num_chunks + 1, sizeof(*chunks));
    struct drm_amdgpu_cs_chunk_ib *ibs = calloc(original->num_chunks, sizeof(*ibs));
    int error = ENOMEM;
    if (chunks && ibs) {
        uint32_t count = 0;
        uint64_t began_ns = clock_now_ns();
        for (; count < original->num_chunks; count++) {
            chunks[count] = *kernel_chunk_at(original, count);
            if (chunks[count].chunk_id != AMDGPU_CHUNK_ID_IB || !tracer->running)
                continue;
            ibs[count] = *(const struct drm_amdgpu_cs_chunk_ib *)(uintptr_t)chunks[count].chunk_data;
            job_editor_edit(&tracer->running->editor, ring, &ibs[count]);
            chunks[count] = kernel_chunk(AMDGPU_CHUNK_ID_IB, &ibs[count], sizeof(ibs[count]));
        }
        tracer->editing_ns += clock_now_ns() - began_ns;
        if (ring->passed_gate != tracer->gate_number)
            chunks[count++] = kernel_chunk(AMDGPU_CHUNK_ID_DEPENDENCIES, &tracer->gate, sizeof(tracer->gate));
        uint64_t sequence = 0;
        error = kernel_submit(tracer->device.fd, original, chunks, count, &sequence);
        if (!error) {
            ring->last_job.handle = sequence;
            ring->passed_gate = tracer->gate_number;
        }
    }
    free(chunks);
    free(ibs);
    return error;
}

static bool submit_driver_job(struct tapped_device *tapped, struct driver_ring *ring, union drm_amdgpu_cs *submission)
{
    struct tracer *tracer = (struct tracer *)((char *)tapped - offsetof(struct tracer, tapped));
    if (!tracer->running && ring->passed_gate == tracer->gate_number)
        return false;
    int error = submit_changed_job(tracer, ring, &submission->in);
    if (tracer->running)
        job_editor_end_job(&tracer->running->editor, error);
    if (error)
        return false;
    submission->out.handle = ring->last_job.handle;
    stop_if_due(tracer);
    return true;
}

void tracer_init(struct tracer *tracer)
{
    *tracer = (struct tracer){0};
    anchor_texts_init(&tracer->texts);
    tap_add_device(&tracer->tapped);
}

void tracer_finish(struct tracer *tracer)
{
    tap_remove_device(&tracer->tapped);
    anchor_texts_finish(&tracer->texts);
    /* Holding on to the device keeps the address space of a trace that may be running. */
    if (!tracer->stuck)
        shared_device_finish(&tracer->device);
}

bool tracer_describe(struct tracer *tracer, struct capture_device *device, struct problem *problem)
{
    if (tracer->device_is_shared)
        return true;
    if (!tracer->tapped.file) {
        problem_set(problem, "the driver was not seen to call the amdgpu kernel driver");
        return problem_advise(problem, "a trace needs libvulkan_radeon.so on the machine that has the GPU");
    }
    tracer->device_is_shared = shared_device_init(&tracer->device, tracer->tapped.file->fd, problem);
    snprintf(device->kernel_driver, sizeof(device->kernel_driver), "%s", tracer->device.description);
    device->gpu = tracer->device.info;
    if (!tracer->device_is_shared)
        shared_device_finish(&tracer->device);
    return tracer->device_is_shared;
}

static bool radv_traces_too(void)
{
    const char *modes = getenv("MESA_VK_TRACE");
    return (modes && strstr(modes, "rgp")) || getenv("RADV_THREAD_TRACE") || getenv("RADV_THREAD_TRACE_TRIGGER");
}

/* The file is locked. */
static bool check_driver(const struct tracer *tracer, struct problem *problem)
{
    const struct tapped_file *file = tracer->tapped.file;
    const char *reason, *remedy;
    if (radv_traces_too())
        reason = "RADV's own trace mode is on, and this layer yields to it",
        remedy = "unset MESA_VK_TRACE and RADV_THREAD_TRACE";
    else if (tracer->program_profiles || file->driver_holds_clocks || file->driver_holds_vmid)
        reason = "the program is profiling the GPU itself", remedy = "turn its performance queries off";
    else if (file->driver_has_user_queues)
        reason = "the driver submits through user queues", remedy = "unset AMD_USERQ";
    else if (file->claimed && !tracer->claim_users)
        reason = "another device of this program is being traced", remedy = "capture one device at a time";
    else if (tracer->stuck)
        reason = "an earlier trace never stopped", remedy = "restart the program";
    else if (tracer->tapped.lost_track || !tracer->tapped.contexts.count)
        reason = "some queue of the driver is unknown", remedy = "restart the program";
    else
        return true;
    problem_set(problem, "%s", reason);
    return problem_advise(problem, "%s", remedy);
}

/* Our jobs must share a hardware pipe with the program's graphics work, and the priority picks the pipe. */
static int32_t graphics_priority(const struct tapped_device *tapped)
{
    ARRAY_FOR_EACH (ring, &tapped->rings)
        ARRAY_FOR_EACH (context, &tapped->contexts)
            if (ring->last_job.ip_type == AMDGPU_HW_IP_GFX && ring->last_job.ctx_id == context->id)
                return context->priority;
    return tapped->contexts.count ? tapped->contexts.items[0].priority : AMDGPU_CTX_PRIORITY_NORMAL;
}

static void mark_unclaimed(struct tracer *tracer)
{
    lock(tracer);
    tracer->tapped.submitter = NULL;
    tracer->tapped.file->claimed = false;
    mappings_drop_views(&tracer->tapped.file->mappings);
    unlock(tracer);
}

static bool take_claim(struct trace *trace, enum clocks clocks, struct problem *problem)
{
    struct tracer *tracer = trace->tracer;
    lock(tracer);
    bool allowed = check_driver(tracer, problem);
    tracer->tapped.file->claimed |= allowed;
    int32_t priority = graphics_priority(&tracer->tapped);
    unlock(tracer);
    if (!allowed)
        return false;
    if (!tracer->claim_users && !claim_init(&tracer->claim, tracer->device.fd, priority, clocks, problem)) {
        mark_unclaimed(tracer);
        return false;
    }
    tracer->claim_users++;
    trace->holds_claim = true;
    return true;
}

static void release_claim(struct trace *trace)
{
    struct tracer *tracer = trace->tracer;
    if (trace->holds_claim && --tracer->claim_users == 0) {
        /* First, so that no job waits for a context that is gone. */
        mark_unclaimed(tracer);
        claim_finish(&tracer->claim, tracer->device.fd);
    }
    trace->holds_claim = false;
}

static bool check_size(const struct gpu_info *info, const struct sqtt_config *config, struct problem *problem)
{
    uint64_t engines = sqtt_engine_offset(info, config, info->engine_count) / config->engine_bytes;
    uint64_t chip_mib = sqtt_max_engine_bytes(info) >> 20;
    uint64_t most_mib = chip_mib < MAX_TRACE_MIB / engines ? chip_mib : MAX_TRACE_MIB / engines;
    if (config->engine_bytes >> 20 <= most_mib)
        return true;
    problem_set(problem, "the trace buffer is too large for this chip or for an .rgp file");
    return problem_advise(problem, "set " SETTING_PREFIX "BUFFER_MIB to %u or less", (unsigned)most_mib);
}

static bool allocate(struct trace *trace, struct problem *problem)
{
    struct tracer *tracer = trace->tracer;
    const struct gpu_info *info = &tracer->device.info;
    uint64_t size_bytes = sqtt_engine_offset(info, &trace->config, info->engine_count);
    int error =
        job_editor_init(&trace->editor, &tracer->tapped, &tracer->device, &tracer->shader_releases, &tracer->texts);
    if (!error)
        error = buffer_init(&trace->packets, &tracer->device, JOB_COUNT * STREAM_BYTES, BUFFER_FOR_PACKETS);
    if (!error)
        error = buffer_init(&trace->results, &tracer->device, size_bytes, BUFFER_FOR_RESULTS);
    if (!error)
        return true;
    problem_set(problem, "cannot allocate %u MiB for the trace: %s", (unsigned)(size_bytes >> 20), strerror(error));
    return problem_advise(problem, "lower " SETTING_PREFIX "BUFFER_MIB");
}

/* Both now, so that nothing can stand between a start and its stop. */
static bool build_jobs(struct trace *trace, struct problem *problem)
{
    const struct gpu_info *info = &trace->tracer->device.info;
    trace->config.address = trace->results.address;
    for (unsigned job = 0; job < JOB_COUNT; job++) {
        struct pm4_stream stream = {
            .dwords = (uint32_t *)trace->packets.memory + job * SQTT_STREAM_DWORDS,
            .capacity = SQTT_STREAM_DWORDS,
            .generation = info->generation,
            .ring = PM4_RING_GRAPHICS,
        };
        if (!(job == JOB_START ? sqtt_emit_start : sqtt_emit_stop)(&stream, info, &trace->config))
            return problem_set(problem, "the trace's packets cannot be built for this chip");
        trace->ibs[job] = (struct drm_amdgpu_cs_chunk_ib){
            .va_start = trace->packets.address + job * STREAM_BYTES,
            .ib_bytes = stream.count * sizeof(uint32_t),
            .ip_type = AMDGPU_HW_IP_GFX,
        };
    }
    return true;
}

struct trace *trace_create(struct tracer *tracer, const struct settings *settings, struct problem *problem)
{
    struct trace *trace = calloc(1, sizeof(*trace));
    if (!trace) {
        problem_no_memory(problem);
        return NULL;
    }
    trace->tracer = tracer;
    trace->config.engine_bytes = (uint64_t)settings->buffer_mib << 20;
    trace->config.instruction_tokens = settings->detail == DETAIL_INSTRUCTIONS;
    /* The claim comes last: under a reserved VMID, each new mapping makes the next job wait for all others. */
    if (!check_size(&tracer->device.info, &trace->config, problem) || !allocate(trace, problem) ||
        !build_jobs(trace, problem) || !take_claim(trace, settings->clocks, problem)) {
        trace_destroy(trace);
        return NULL;
    }
    trace->editor.capture_tag = FIELD(ANCHOR_CAPTURE_TAG, tracer->traces_created++);
    return trace;
}

uint32_t trace_anchor_tag(const struct trace *trace)
{
    return trace->editor.capture_tag;
}

void trace_start(struct trace *trace)
{
    lock(trace->tracer);
    trace->tracer->next = trace;
    start_next(trace->tracer);
    unlock(trace->tracer);
}

void trace_stop_after(struct trace *trace, uint64_t anchored_ends)
{
    lock(trace->tracer);
    trace->stop_wanted = true;
    trace->stop_after_ends = anchored_ends;
    stop_if_due(trace->tracer);
    unlock(trace->tracer);
}

/* After this the tap no longer knows the trace. */
static void withdraw(struct trace *trace)
{
    struct tracer *tracer = trace->tracer;
    lock(tracer);
    if (tracer->next == trace) {
        tracer->next = NULL;
        trace->errors[JOB_START] = EBUSY;
    }
    if (tracer->running == trace)
        stop_running(tracer);
    /* No other trace may start over one that could not be stopped. */
    if (tracer->running == trace) {
        tracer->running = NULL;
        tracer->stuck = true;
    }
    unlock(tracer);
}

/* Returns 0 or an errno; EBUSY when the time runs out. */
static int wait_for_stop(const struct trace *trace, uint64_t deadline_ns)
{
    const struct tracer *tracer = trace->tracer;
    union drm_amdgpu_wait_cs request = {
        .in = {trace->sequences[JOB_STOP], deadline_ns, AMDGPU_HW_IP_GFX, 0, 0, tracer->claim.context_id},
    };
    int error = trace->errors[JOB_STOP];
    if (!error)
        error = kernel_call(tracer->device.fd, DRM_IOCTL_AMDGPU_WAIT_CS, &request);
    return error ? error : request.out.status ? EBUSY : 0;
}

static void fill_capture(struct trace *trace, struct capture *capture)
{
    const struct shared_device *device = &trace->tracer->device;
    capture->trace.shader_mhz = shared_device_clock_mhz(device, AMDGPU_INFO_SENSOR_GFX_SCLK);
    capture->trace.memory_mhz = shared_device_clock_mhz(device, AMDGPU_INFO_SENSOR_GFX_MCLK);
    code_store_apply_names(&trace->editor.code);
    trace_result_fill(capture, &device->info, &trace->config, trace->results.memory, &trace->editor);
    if (!awaits_work(trace))
        return;
    struct problem problem;
    problem_set(&problem, "some of its command buffers were not seen between the trace's start and stop");
    problem_advise(&problem, "capture again, with frames between this capture and any other");
    capture_degrade(capture, CAPTURE_TRUNCATED, &problem);
}

void trace_collect(struct trace *trace, struct capture *capture, uint64_t deadline_ns)
{
    struct problem problem;
    withdraw(trace);
    if (trace->errors[JOB_START]) {
        problem_set(&problem, "the trace could not be started: %s", strerror(trace->errors[JOB_START]));
        problem_advise(&problem, "capture again");
        capture_degrade(capture, CAPTURE_TIMING_ONLY, &problem);
    }
    if (!trace->may_be_running)
        return;

    int error = wait_for_stop(trace, deadline_ns);
    if (error) {
        problem_set(&problem, "the trace did not stop: %s",
                    error == EBUSY ? "the GPU never got to it" : strerror(error));
        problem_advise(&problem, "look in the kernel's log for a GPU hang or reset");
        capture_degrade(capture, CAPTURE_FAILED, &problem);
    } else {
        fill_capture(trace, capture);
    }
    /* The kernel cancels the jobs of an innocent context only after a reset of the whole GPU, which ends the trace. */
    trace->may_be_running = error && error != ECANCELED && error != ENODEV;
    trace->tracer->stuck |= trace->may_be_running;
    if (!trace->may_be_running)
        release_claim(trace);
}

void trace_destroy(struct trace *trace)
{
    if (!trace)
        return;
    /* Taking the buffers or the clocks from a running trace can hang the GPU. They go back when the process ends. */
    if (trace->may_be_running)
        return;
    release_claim(trace);
    job_editor_finish(&trace->editor);
    buffer_finish(&trace->results, &trace->tracer->device);
    buffer_finish(&trace->packets, &trace->tracer->device);
    free(trace);
}
