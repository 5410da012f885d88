#include "amdgpu/trace_result.h"

#include <inttypes.h>

static void report_full_buffer(struct capture *capture, unsigned engine, uint64_t engine_bytes, uint64_t dropped_bytes)
{
    uint64_t enough_bytes = 2 * engine_bytes;
    while (enough_bytes < engine_bytes + dropped_bytes)
        enough_bytes *= 2;
    struct problem problem;
    problem_set(&problem, "the %" PRIu64 " MiB trace buffer of shader engine %u is full, so the trace ends early",
                engine_bytes >> 20, engine);
    problem_advise(&problem, "set " SETTING_PREFIX "BUFFER_MIB to %" PRIu64 " or more, or DETAIL to waves",
                   enough_bytes >> 20);
    capture_degrade(capture, CAPTURE_TRUNCATED, &problem);
}

static void report_translation_error(struct capture *capture, unsigned engine)
{
    struct problem problem;
    problem_set(&problem, "shader engine %u had an address translation error while writing its trace", engine);
    problem_advise(&problem, "look in the kernel's log for a page fault, and capture again");
    capture_degrade(capture, CAPTURE_FAILED, &problem);
}

void trace_result_fill(struct capture *capture, const struct gpu_info *info, const struct sqtt_config *config,
                       const void *results, const struct job_editor *editor)
{
    struct capture_trace *trace = &capture->trace;
    int fullest = -1;
    uint64_t most_dropped_bytes = 0;
    for (unsigned engine = 0; engine < info->engine_count; engine++) {
        if (!gpu_engine_traceable(info, engine))
            continue;
        struct sqtt_result result =
            sqtt_read_result(info, config, engine, (const struct sqtt_readback *)results + engine);
        trace->engines[trace->engine_count++] = (struct capture_engine){
            .index = engine,
            .detailed_unit = gpu_detailed_unit(info, engine),
            .tokens = (const char *)results + sqtt_engine_offset(info, config, engine),
            .size_bytes = result.written_bytes,
            .full = result.full,
        };
        if (result.translation_error)
            report_translation_error(capture, engine);
        if (result.full && (fullest < 0 || result.dropped_bytes > most_dropped_bytes)) {
            fullest = (int)engine;
            most_dropped_bytes = result.dropped_bytes;
        }
    }
    if (fullest >= 0)
        report_full_buffer(capture, fullest, config->engine_bytes, most_dropped_bytes);

    trace->marked_events = editor->counts.events;
    trace->other_command_buffers = editor->counts.other_command_buffers;
    trace->pipelines = editor->code.pipelines.items;
    trace->pipeline_count = editor->code.pipelines.count;
    trace->unedited_ibs = editor->unedited.items;
    trace->unedited_reason_count = editor->unedited.count;
    trace->lost_texts = editor->texts->lost_some;
    if (editor->code.out_of_memory) {
        struct problem problem;
        problem_no_memory(&problem);
        capture_degrade(capture, CAPTURE_FAILED, &problem);
    }
}
