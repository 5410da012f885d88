/* Which labels are open. A label can outlast its command buffer and its frame, while RGP wants each command buffer
 * balanced: so the editor closes all at the end of one, and a script opens them again at the start of the next. */
#pragma once

#include "amdgpu/anchor_texts.h"
#include "pm4/anchor.h"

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

/* The program's own lock on the queue guards it. */
struct queue_labels {
    struct label_stack own, of_command_buffers;
    text_buffer inserted; /* Since the last command buffer. */
};

void queue_labels_finish(struct queue_labels *labels);
void queue_labels_take(struct queue_labels *labels, enum label_step step, const char *text);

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
