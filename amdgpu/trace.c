/* A trace's life: its memory and packets, and the collection of its results. */
#include "amdgpu/trace.h"

#include "amdgpu/trace_config.h"
#include "amdgpu/trace_result.h"

#include <errno.h>
#include <stdlib.h>

#define STREAM_BYTES (SQTT_STREAM_DWORDS * sizeof(uint32_t))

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
    if (!error && trace->config.double_buffered)
        error = streamer_init(&trace->streamer, &tracer->device, &trace->config, trace->results.memory);
    if (!error)
        return true;
    problem_set(problem, "cannot allocate %u MiB for the trace: %s", (unsigned)(size_bytes >> 20), strerror(error));
    return problem_advise(problem, "lower " SETTING_PREFIX "BUFFER_MIB");
}

/* All now, so that nothing can stand between a start and its stop. */
static bool build_jobs(struct trace *trace, struct problem *problem)
{
    const struct gpu_info *info = &trace->tracer->device.info;
    static __typeof__(&sqtt_emit_start) const emit[JOB_COUNT] = {sqtt_emit_start, sqtt_emit_stop, sqtt_emit_abort};
    trace->config.address = trace->results.address;
    trace->config.counters = counter_ring_program(&trace->counters);
    trace->editor.editor.enables_compute_counters = trace->config.counters || trace->config.counter_tokens.count;
    for (unsigned job = 0; job < JOB_COUNT; job++) {
        struct pm4_stream stream = {
            .dwords = (uint32_t *)trace->packets.memory + job * SQTT_STREAM_DWORDS,
            .capacity = SQTT_STREAM_DWORDS,
            .generation = info->generation,
            .ring = PM4_RING_GRAPHICS,
        };
        if (!emit[job](&stream, info, &trace->config))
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
    recovery_check(tracer);
    /* The claim comes last: under a reserved VMID, each new mapping makes the next job wait for all others. */
    if (!trace_config_init(&trace->config, &tracer->device.info, settings, problem) ||
        !counter_ring_init(&trace->counters, &tracer->device, settings, tracer->expected_ns, problem) ||
        !trace_config_add_counter_tokens(&trace->config, &tracer->device.info, settings, &trace->counters.request,
                                         problem) ||
        !allocate(trace, problem) || !build_jobs(trace, problem) ||
        !trace_take_claim(trace, settings->clocks, problem)) {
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

static void fill_capture(struct trace *trace, struct capture *capture)
{
    const struct shared_device *device = &trace->tracer->device;
    capture->trace.shader_mhz = shared_device_clock_mhz(device, AMDGPU_INFO_SENSOR_GFX_SCLK);
    capture->trace.memory_mhz = shared_device_clock_mhz(device, AMDGPU_INFO_SENSOR_GFX_MCLK);
    code_store_apply_names(&trace->editor.code);
    if (trace->config.double_buffered)
        streamer_drain(&trace->streamer);
    trace_result_fill(capture, trace);
    if (!trace_awaits_work(trace))
        return;
    struct problem problem;
    problem_set(&problem, "some of its command buffers were not seen between the trace's start and stop");
    problem_advise(&problem, "capture again, with frames between this capture and any other");
    capture_degrade(capture, CAPTURE_TRUNCATED, &problem);
}

static void report_bad_end(struct capture *capture, int error)
{
    struct problem problem;
    if (!error || error == ECANCELED || error == ETIME)
        problem_set(&problem, "the GPU was reset during the trace");
    else if (error == ENODEV)
        problem_set(&problem, "the GPU was lost during the trace");
    else
        problem_set(&problem, "the trace did not stop: %s",
                    error == EBUSY ? "the GPU never got to it" : strerror(error));
    problem_advise(&problem, "look in the kernel's log for a GPU hang or reset");
    capture_degrade(capture, CAPTURE_FAILED, &problem);
}

void trace_collect(struct trace *trace, struct capture *capture, uint64_t deadline_ns)
{
    trace_withdraw(trace);
    if (trace->errors[JOB_START]) {
        struct problem problem;
        problem_set(&problem, "the trace could not be started: %s", strerror(trace->errors[JOB_START]));
        problem_advise(&problem, "capture again");
        capture_degrade(capture, CAPTURE_TIMING_ONLY, &problem);
    }
    if (trace->may_be_running) {
        int error = trace_wait_for_stop(trace, deadline_ns);
        tracer_lock(trace->tracer);
        bool was_reset = trace_saw_reset(trace);
        tracer_unlock(trace->tracer);
        if (error || was_reset)
            report_bad_end(capture, error);
        else
            fill_capture(trace, capture);
        trace->may_be_running = !trace_settle(trace, error, deadline_ns);
        trace_count_as_stuck(trace, trace->may_be_running);
    }
    if (!trace->may_be_running)
        trace_release_claim(trace);
}

void trace_decode_counters(struct trace *trace, struct capture *capture)
{
    if (!capture->trace.engine_count)
        return;
    counter_ring_collect(&trace->counters, capture);
    const struct sqtt_counter_tokens *tokens = &trace->config.counter_tokens;
    if (tokens->count)
        trace->counters.decoded.interval_clocks =
            tokens->rounds * sqtt_counter_round_clocks(&trace->tracer->device.info, tokens->count);
}

void trace_free(struct trace *trace)
{
    streamer_finish(&trace->streamer);
    trace_release_claim(trace);
    job_editor_finish(&trace->editor);
    counter_ring_finish(&trace->counters, &trace->tracer->device);
    buffer_finish(&trace->results, &trace->tracer->device);
    buffer_finish(&trace->packets, &trace->tracer->device);
    free(trace);
}

void trace_destroy(struct trace *trace)
{
    if (trace && trace->may_be_running)
        recovery_adopt(trace);
    else if (trace)
        trace_free(trace);
}
