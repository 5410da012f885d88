#include "pm4/label_marking.h"

#include "pm4/userdata.h"

#include <assert.h>

static_assert(3 * LABEL_MAX_DEPTH <= LABEL_MAX_DWORDS, "a pop takes three dwords");

static void emit_text(struct pm4_stream *out, enum marker_user_event type, const char *text)
{
    size_t length = strnlen(text, LABEL_MAX_BYTES);
    uint32_t text_words = (length + 3) / 4;
    uint32_t words[2 + LABEL_MAX_BYTES / 4];
    words[1 + text_words] = 0;
    words[0] = MARKER_USER_EVENT | FIELD(MARKER_USER_EVENT_TYPE, type);
    words[1] = text_words * 4;
    memcpy(&words[2], text, length);
    emit_marker(out, words, 2 + text_words);
}

static void pop(struct label_marking *labels, struct pm4_stream *out)
{
    uint32_t word = MARKER_USER_EVENT | FIELD(MARKER_USER_EVENT_TYPE, USER_EVENT_POP);
    if (labels->depth-- <= LABEL_MAX_DEPTH)
        emit_marker(out, &word, 1);
}

void label_marking_step(struct label_marking *labels, struct pm4_stream *out, const char *step)
{
    if (step[0] == LABEL_INSERT) {
        emit_text(out, USER_EVENT_TRIGGER, step + 1);
    } else if (step[0] == LABEL_API_CALL) {
        emit_api_marker(out, (uint8_t)(step[1] - 1), false);
        emit_api_marker(out, (uint8_t)(step[1] - 1), true);
    } else if (step[0] == LABEL_POP) {
        if (labels->depth > labels->queue_depth)
            pop(labels, out);
    } else {
        labels->queue_depth += step[0] == LABEL_QUEUE_PUSH;
        if (++labels->depth <= LABEL_MAX_DEPTH)
            emit_text(out, USER_EVENT_PUSH, step + 1);
    }
}

void label_marking_pop_all(struct label_marking *labels, struct pm4_stream *out)
{
    while (labels->depth)
        pop(labels, out);
}
