/* Which labels are open. A label can outlast its command buffer and its frame, while RGP wants each command buffer
 * balanced: so the editor closes all at the end of one, and a script opens them again at the start of the next. */
#pragma once

#include "amdgpu/anchor_texts.h"
#include "pm4/anchor.h"

#include <string.h>

/* Takes NULL. */
static inline size_t label_length(const char *text)
{
    return text ? strnlen(text, LABEL_MAX_BYTES) : 0;
}

/* False when memory runs out. Takes a NULL text. */
bool label_script_add(text_buffer *script, enum label_step step, const char *text);

/* A zeroed one is empty; free the script's items to end it. */
struct label_stack {
    text_buffer script;   /* Opens the labels again. */
    uint32_t depth;       /* Of those in the script. */
    uint32_t left_out;    /* Those above them, for which there was no room. */
    uint32_t popped_past; /* Pops that found it empty. */
};

void label_stack_take(struct label_stack *stack, enum label_step step, const char *text);

/* The program's own lock on the queue guards it, or `lock` where the program need have none. */
struct queue_labels {
    pthread_mutex_t lock;
    struct label_stack own, of_command_buffers;
    uint32_t own_with_work; /* How many of its own were open for an earlier command buffer. */
    text_buffer inserted;   /* Since the last command buffer. */
};

void queue_labels_finish(struct queue_labels *labels);
void queue_labels_take(struct queue_labels *labels, enum label_step step, const char *text);

/* Whether one that is open, or was inserted since the last command buffer, is wanted. */
bool queue_labels_hold(const struct queue_labels *labels, bool (*is_wanted)(const char *text));

/* Makes the script that opens the queue's next command buffer. */
void queue_labels_publish(const struct queue_labels *labels, struct anchor_texts *texts, uint32_t id);

/* After a command buffer, which left `changes`. Takes NULL for one whose labels are unknown. */
void queue_labels_follow(struct queue_labels *labels, const struct label_stack *changes);

/* While idle the labels in command buffers are not read, so any that was open may have been closed. */
static inline void queue_labels_lose_track(struct queue_labels *labels)
{
    labels->of_command_buffers.script.count = labels->inserted.count = 0;
    labels->of_command_buffers.depth = labels->of_command_buffers.left_out = 0;
}
