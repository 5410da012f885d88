#include "cli/info.h"

#include "common/clock.h"
#include "common/text.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define MAX_PIPELINE_ROWS 8

/* Files and their summaries can hold anything, so every line goes through print_row. */
struct row {
    char text[1024];
};

PRINTF_LIKE(2) static void append(struct row *row, const char *format, ...)
{
    size_t length = strlen(row->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(row->text + length, sizeof(row->text) - length, format, arguments);
    va_end(arguments);
}

static void append_count(struct row *row, uint64_t count, const char *noun)
{
    append(row, "%s%" PRIu64 " %s%s", row->text[0] ? ", " : "", count, noun, count == 1 ? "" : "s");
}

/* Prints the row unless it is empty, and empties it. */
static void print_row(const char *heading, struct row *row)
{
    if (row->text[0])
        printf("%-10s%s\n", heading, text_make_printable(row->text));
    row->text[0] = '\0';
}

static void print_summary_row(const struct input *input, const char *heading, const char *pointer)
{
    struct row row = {""};
    append(&row, "%s", input_summary_text(input, pointer));
    print_row(heading, &row);
}

static double milliseconds(const struct input *input, uint64_t gpu_ticks)
{
    return (double)digest_nanoseconds(&input->file, gpu_ticks) / NS_PER_MS;
}

static void print_subject(const char *path, const struct input *input)
{
    struct row row = {""};
    append(&row, "%s", path);
    if (input->summary) {
        const char *first = input_summary_text(input, "/range/first"), *last = input_summary_text(input, "/range/last");
        bool several = strcmp(first, last) != 0;
        append(&row, ": %s%s %s%s%s of %s", input_summary_text(input, "/range/unit"), several ? "s" : "", first,
               several ? "-" : "", several ? last : "", input_summary_text(input, "/program/name"));
    }
    print_row("Capture", &row);
    print_summary_row(input, "Status", "/status");
    print_summary_row(input, "Reason", "/reason");
    print_summary_row(input, "Remedy", "/remedy");

    append(&row, "%s", input->summary ? input_summary_text(input, "/device/name") : input->file.asic.name);
    if (input->file.has_generation)
        append(&row, ", %s", gpu_generation_name(input->file.generation));
    if (input->summary)
        append(&row, ", %s", input_summary_text(input, "/device/driver"));
    print_row("Device", &row);
}

static void print_queues(const struct input *input, const struct digest *digest)
{
    static const char *const nouns[QUEUE_EVENT_TYPE_COUNT] = {"command buffer", "signal", "wait", "present"};
    struct row row = {""};
    if (digest->gpu_ticks)
        append(&row, "%.3f ms", milliseconds(input, digest->gpu_ticks));
    print_row("GPU time", &row);
    for (size_t i = 0; i < input->file.queues.count; i++) {
        append(&row, "%s, busy %.3f ms", queue_type_name(input->file.queues.items[i].queue_type),
               milliseconds(input, digest->queues[i].busy_ticks));
        for (unsigned type = 0; type < QUEUE_EVENT_TYPE_COUNT; type++)
            if (digest->queues[i].counts[type])
                append_count(&row, digest->queues[i].counts[type], nouns[type]);
        print_row(i ? "" : "Queues", &row);
    }
}

static void print_trace(const struct input *input, const struct digest *digest)
{
    struct row row = {""};
    append_count(&row, input->file.streams.count, "shader engine");
    append_count(&row, digest->token_bytes, "byte");
    append_count(&row, digest->waves, "wave");
    if (digest->lost_tokens)
        append_count(&row, digest->lost_tokens, "lost-data token");
    print_row("Trace", &row);

    append_count(&row, digest->markers.command_buffers, "command buffer");
    append_count(&row, digest->markers.binds, "pipeline bind");
    append_count(&row, digest->markers.events, "event");
    if (digest->markers.labels)
        append_count(&row, digest->markers.labels, "label");
    if (digest->markers.barriers)
        append_count(&row, digest->markers.barriers, "barrier");
    print_row("Markers", &row);
    for (unsigned type = 0; type < DIGEST_EVENT_TYPES; type++)
        if (digest->markers.events_by_type[type])
            append(&row, "%s%" PRIu64 " %s", row.text[0] ? ", " : "", digest->markers.events_by_type[type],
                   marker_event_name(type));
    print_row("Events", &row);

    append_count(&row, input->file.code_objects.count, "code object");
    append_count(&row, input->file.loader_events.count, "loader event");
    append_count(&row, input->file.correlations.count, "PSO correlation");
    print_row("Code", &row);
}

static void print_pipelines(const struct digest *digest)
{
    struct row row = {""};
    for (size_t i = 0; i < digest->pipelines.count && i < MAX_PIPELINE_ROWS; i++) {
        const struct pipeline_digest *pipeline = &digest->pipelines.items[i];
        append(&row, "%016" PRIx64, pipeline->hash);
        if (pipeline->name[0])
            append(&row, " \"%s\"", pipeline->name);
        append_count(&row, pipeline->events, "event");
        ARRAY_FOR_EACH (shader, &pipeline->shaders)
            append(&row, ", %s code %" PRIu64 " bytes",
                   (*shader)->api_stage[0] ? (*shader)->api_stage : (*shader)->hardware_stage, (*shader)->size_bytes);
        print_row(i ? "" : "Pipelines", &row);
    }
    if (digest->pipelines.count > MAX_PIPELINE_ROWS)
        append(&row, "and %zu more, which --json lists", digest->pipelines.count - MAX_PIPELINE_ROWS);
    print_row("", &row);
}

/* The text of one item of a list in the summary, or "". */
static const char *item_text(const struct input *input, const char *list, size_t index, const char *member)
{
    char pointer[96];
    snprintf(pointer, sizeof(pointer), "%s/%zu%s", list, index, member);
    return input_summary_text(input, pointer);
}

static void print_cautions(const struct input *input)
{
    struct row row = {""};
    for (size_t i = 0; i < input->file.queues.count; i++) {
        if (*item_text(input, "/queues", i, "/untimed"))
            append(&row, "queue %zu: %s", i, item_text(input, "/queues", i, "/untimed"));
        print_row("Untimed", &row);
    }
    for (size_t i = 0; *item_text(input, "/trace/unedited_ibs", i, "/count"); i++) {
        append(&row, "%s of the driver's IBs: %s", item_text(input, "/trace/unedited_ibs", i, "/count"),
               item_text(input, "/trace/unedited_ibs", i, "/reason"));
        print_row("Unmarked", &row);
    }
    if (*item_text(input, "/trace/pipelines_without_code", 0, "/hash"))
        append(&row, "some pipelines, which the summary lists: %s",
               item_text(input, "/trace/pipelines_without_code", 0, "/reason"));
    print_row("No code", &row);
    for (size_t i = 0; *item_text(input, "/notes", i, ""); i++) {
        append(&row, "%s", item_text(input, "/notes", i, ""));
        print_row("Note", &row);
    }
}

void info_print_text(const char *path, const struct input *input, const struct digest *digest)
{
    print_subject(path, input);
    print_queues(input, digest);
    if (input->file.streams.count)
        print_trace(input, digest);
    print_pipelines(digest);
    print_cautions(input);
}
