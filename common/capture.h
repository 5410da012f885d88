/* One capture in memory: what the layer gathers, and all that the .rgp file and the summary are made from. */
#pragma once

#include "common/capture_labels.h"
#include "common/counters.h"
#include "common/settings.h"
#include "gpu/info.h"
#include "gpu/shader.h"

/* From best to worst. */
enum capture_status {
    CAPTURE_COMPLETE,
    CAPTURE_TIMING_ONLY,
    CAPTURE_TRUNCATED,
    CAPTURE_FAILED,
};

struct capture_device {
    char name[256];
    char driver[512];
    char kernel_driver[128]; /* The DRM version description, in which the simulator names itself. */
    uint32_t device_id;
    bool integrated;
    uint64_t timestamp_hz;
    struct gpu_info gpu; /* `gpu.chip` is NULL unless this is a listed AMD chip. */
};

enum queue_type {
    QUEUE_OTHER,
    QUEUE_GRAPHICS,
    QUEUE_COMPUTE,
    QUEUE_TRANSFER,
};

struct capture_queue {
    uint64_t id;
    uint32_t family, index;
    enum queue_type type;
    const char *untimed_reason; /* NULL when all its work has GPU times. */
};

enum queue_event_type {
    QUEUE_EVENT_COMMAND_BUFFER,
    QUEUE_EVENT_SIGNAL,
    QUEUE_EVENT_WAIT,
    QUEUE_EVENT_PRESENT,
    QUEUE_EVENT_TYPE_COUNT
};

struct capture_event {
    enum queue_event_type type;
    uint32_t queue;
    uint32_t command_buffer_id; /* As in the markers. */
    uint32_t index_in_submit;
    uint64_t frame;
    uint64_t handle;
    uint64_t cpu_ns;
    uint64_t gpu_ticks[2]; /* Begin and end; a present has only the first; 0 where untimed. */
};

struct capture_calibration {
    uint64_t cpu_ns, gpu_ticks;
};

struct capture_engine {
    uint32_t index, detailed_unit;
    const void *tokens;
    size_t size_bytes;
    bool full;
    uint32_t detailed_simd_mask;
    uint32_t swaps; /* Under STREAM: the buffers that were filled. */
};

struct capture_shader {
    struct shader_binding binding;
    const void *code; /* NULL where the stage does not run or its code could not be read. */
    uint32_t size_bytes;
    uint64_t hash;
};

#define PIPELINE_NAME_BYTES 64 /* As in the file, with the terminator. */

/* Shaders that ran together at these addresses. `hash` leaves the addresses out, so several can share it. */
struct capture_pipeline {
    uint64_t hash;
    struct capture_shader stages[STAGE_COUNT];
    const char *missing_code_reason;
    const char *name;    /* NULL if it has none. */
    bool is_lesser_part; /* It holds only a prolog, an epilog, a half or a function of the pipeline with this hash. */
    struct ray_function ray_function; /* What its compute stage is, in a ray-tracing pipeline. */
};

struct capture_gap {
    char reason[96];
    uint32_t count;
};

/* The thread trace. Whoever fills it in owns the memory that it points to. */
struct capture_trace {
    struct capture_engine engines[GPU_MAX_ENGINES];
    uint32_t engine_count; /* 0: there is no trace. */
    uint32_t shader_mhz, memory_mhz;
    uint64_t marked_events;
    uint64_t other_command_buffers; /* In the markers, but not among the queue events. */
    const struct capture_pipeline *pipelines;
    size_t pipeline_count;
    const struct capture_gap *unedited_ibs;
    size_t unedited_reason_count;
    bool lost_texts;
    const struct capture_counters *counters; /* NULL without any. */
};

struct capture {
    enum capture_status status;
    struct problem problem; /* Why it is not complete. */
    const struct settings *settings;
    const struct capture_device *device;
    struct name_values identity;
    uint64_t begin_ns, end_ns;
    ARRAY(struct capture_queue) queues;
    ARRAY(struct capture_event) events;
    struct capture_calibration calibrations[2];
    uint32_t calibration_count;
    uint64_t recorded_unarmed;   /* Command buffers without anchors. */
    uint64_t untraced_cpu_ns[4]; /* The frames or submits just before it. */
    uint32_t untraced_count;
    uint64_t slow_frame_ns; /* What SLOWER_THAN_MS judged, or 0. */
    struct capture_labels labels;
    struct capture_trace trace;
};

/* The worst status wins, and of equals the first. */
void capture_degrade(struct capture *capture, enum capture_status status, const struct problem *problem);

void capture_finish(struct capture *capture);

const char *capture_status_name(enum capture_status status);
const char *queue_type_name(enum queue_type type);
