#include "decode/markers.h"

/* As far as the words so far tell. */
static uint64_t expected_words(const struct marker *marker)
{
    static const uint8_t plain_words[16] = {
        [MARKER_EVENT] = 3,         [MARKER_COMMAND_BUFFER_START] = 4, [MARKER_COMMAND_BUFFER_END] = 3,
        [MARKER_BARRIER_START] = 2, [MARKER_BARRIER_END] = 2,          [MARKER_LAYOUT_TRANSITION] = 2,
        [MARKER_API_CALL] = 1,      [MARKER_BIND_PIPELINE] = 3,
    };
    uint32_t first = marker->words[0];
    if (marker->type == MARKER_USER_EVENT)
        return FIELD_OF(MARKER_USER_EVENT_TYPE, first) == USER_EVENT_POP ? 1 : 2 + (marker->words[1] + 3ull) / 4;
    bool has_dimensions = marker->type == MARKER_EVENT && (first & MARKER_EVENT_HAS_DIMENSIONS);
    return plain_words[marker->type] + FIELD_OF(MARKER_EXTRA_WORDS, first) + (has_dimensions ? 3 : 0);
}

bool marker_reader_feed(struct marker_reader *reader, const struct token *token, struct marker *out)
{
    struct marker *marker = &reader->partial[token->pipe];
    if (!marker->word_count)
        *marker = (struct marker){.type = FIELD_OF(MARKER_TYPE, token->word), .time = token->time, .pipe = token->pipe};
    if (marker->word_count < MARKER_KEPT_WORDS)
        marker->words[marker->word_count] = token->word;
    if (++marker->word_count < expected_words(marker))
        return false;
    *out = *marker;
    marker->word_count = 0;
    return true;
}

const char *marker_event_name(uint32_t event_type)
{
    /* Mesa's ac_sqtt.h. */
    static const char *const names[] = {
        "Draw",
        "DrawIndexed",
        "DrawIndirect",
        "DrawIndexedIndirect",
        "DrawIndirectCountAMD",
        "DrawIndexedIndirectCountAMD",
        "Dispatch",
        "DispatchIndirect",
        "CopyBuffer",
        "CopyImage",
        "BlitImage",
        "CopyBufferToImage",
        "CopyImageToBuffer",
        "UpdateBuffer",
        "FillBuffer",
        "ClearColorImage",
        "ClearDepthStencilImage",
        "ClearAttachments",
        "ResolveImage",
        "WaitEvents",
        "PipelineBarrier",
        "ResetQueryPool",
        "CopyQueryPoolResults",
        "RenderPassColorClear",
        "RenderPassDepthStencilClear",
        "RenderPassResolve",
        "Internal",
        "DrawIndirectCount",
        "DrawIndexedIndirectCount",
        [EVENT_TRACE_RAYS] = "TraceRays",
        "TraceRaysIndirect",
        "BuildAccelerationStructures",
        [EVENT_COPY_STRUCTURE] = "CopyAccelerationStructure",
        "CopyAccelerationStructureToMemory",
        "CopyMemoryToAccelerationStructure",
        [EVENT_DRAW_MESH] = "DrawMeshTasks",
        "DrawMeshTasksIndirectCount",
        "DrawMeshTasksIndirect",
    };
    return event_type < sizeof(names) / sizeof(names[0]) && names[event_type] ? names[event_type] : "Other";
}

bool marker_event_is_compute(const struct marker *event)
{
    uint32_t type = FIELD_OF(MARKER_EVENT_TYPE, event->words[0]);
    return (event->words[0] & MARKER_EVENT_HAS_DIMENSIONS) || type == EVENT_DISPATCH_INDIRECT ||
           type == EVENT_TRACE_RAYS_INDIRECT;
}
