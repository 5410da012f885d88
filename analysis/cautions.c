/* The reasons to distrust a capture: what its summary says, and what decoding it showed. */
#include "analysis/loader.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define LAST_LINE_BYTES 32 /* From GFX10 a full buffer lacks it. */

/* The text of one item of a list in the summary, or "". */
static const char *item_text(const struct input *input, const char *list, size_t index, const char *member)
{
    char pointer[96];
    snprintf(pointer, sizeof(pointer), "%s/%zu%s", list, index, member);
    return input_summary_text(input, pointer);
}

static bool add_from_summary(struct model *model, const struct input *input)
{
    bool had_memory = true;
    for (size_t i = 0; i < input->file.queues.count; i++)
        if (*item_text(input, "/queues", i, "/untimed"))
            had_memory &=
                model_caution(model, "Untimed", "queue %zu: %s", i, item_text(input, "/queues", i, "/untimed"));
    for (size_t i = 0; *item_text(input, "/trace/unedited_ibs", i, "/count"); i++)
        had_memory &= model_caution(model, "Unmarked", "%s of the driver's IBs: %s",
                                    item_text(input, "/trace/unedited_ibs", i, "/count"),
                                    item_text(input, "/trace/unedited_ibs", i, "/reason"));
    if (*item_text(input, "/trace/pipelines_without_code", 0, "/hash"))
        had_memory &= model_caution(model, "No code", "some pipelines, which the summary lists: %s",
                                    item_text(input, "/trace/pipelines_without_code", 0, "/reason"));
    for (size_t i = 0; *item_text(input, "/notes", i, ""); i++)
        had_memory &= model_caution(model, CAUTION_NOTE, "%s", item_text(input, "/notes", i, ""));
    return had_memory;
}

static bool add_from_tokens(struct model *model, const struct flaws *flaws)
{
    bool had_memory = true;
    if (model->totals.lost_tokens)
        had_memory &= model_caution(model, "Lost data",
                                    "places where the hardware dropped tokens: %" PRIu64 "; work is missing there",
                                    model->totals.lost_tokens);
    if (flaws->unknown_tokens)
        had_memory &=
            model_caution(model, "Damaged", "tokens that %s does not have: %" PRIu64 ", the first at offset %" PRIu64,
                          model->generation, flaws->unknown_tokens, flaws->first_unknown_offset);
    if (flaws->starts_without_end)
        had_memory &= model_caution(
            model, "Cut off", "waves whose end is not in the trace: %" PRIu64 "; they are shown as far as it goes",
            flaws->starts_without_end);
    if (flaws->ends_without_start)
        had_memory &=
            model_caution(model, "Cut off", "waves whose start is not in the trace: %" PRIu64 "; they are left out",
                          flaws->ends_without_start);
    /* The simulator runs no shaders, and its note says as much. */
    if (flaws->unmatched_steps && !model->is_simulated)
        had_memory &=
            model_caution(model, "Unmatched",
                          "%" PRIu64 " of %" PRIu64
                          " traced instructions fit no code at hand, and are left out of the instructions' costs",
                          flaws->unmatched_steps, flaws->steps);
    return had_memory;
}

static bool add_from_clock(struct model *model, const struct input *input)
{
    if (!model->events.count)
        return true;
    if (!model->clock.has_shader_rate)
        return model_caution(model, CAUTION_NOTE,
                             "Nothing tells the shader clock's rate, so a clock is shown as a nanosecond.");
    return model->clock.trace_is_aligned || !input->file.queue_events.count ||
           model_caution(model, CAUTION_NOTE,
                         "Nothing ties the trace to the queues' timestamps, so it is put at the first.");
}

bool load_cautions(struct loader *loader)
{
    struct model *model = loader->model;
    const struct input *input = loader->input;
    model->is_raw = input->is_raw;
    model->is_simulated = strcmp(input_summary_text(input, "/device/simulated"), "true") == 0;
    model->is_truncated =
        strcmp(model->status, capture_status_name(CAPTURE_TRUNCATED)) == 0 || model->totals.lost_tokens;
    ARRAY_FOR_EACH (stream, &input->file.streams)
        model->may_fill_a_buffer |=
            stream->size_bytes && (stream->size_bytes + LAST_LINE_BYTES) % (1 << 20) <= LAST_LINE_BYTES;
    if (input->file.streams.count && !input->file.has_generation &&
        !model_caution(model, "Undecoded", "the trace is from a generation whose tokens are not known: level %u",
                       input->file.asic.gfxip_level))
        return false;
    return add_from_tokens(model, &loader->flaws) && add_from_summary(model, input) && add_from_clock(model, input);
}
