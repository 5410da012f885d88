/*
 * A dispatch on the compute-only queue and a copy on the transfer-only queue, where the device has them.
 * Each frame's side work waits for the graphics of the frame before, and its own graphics waits for it.
 */
#pragma once

#include "test_apps/pipelines.h"

struct side_work {
    const struct device *device;
    uint64_t frame_number;                   /* From 1. */
    VkSemaphore timelines[QUEUE_ROLE_COUNT]; /* The last frame that each queue has finished; null with no queue. */
    VkCommandBuffer commands[QUEUE_ROLE_COUNT][FRAMES_IN_FLIGHT];
    struct fill_pipeline fill;
    struct buffer copy_source, copy_destination;
};

void side_work_init(struct side_work *work, const struct device *device);
void side_work_finish(struct side_work *work);

void side_work_record(const struct side_work *work, uint32_t slot);

/* Submits one frame's side work, and makes `first_graphics` wait for it. */
void side_work_submit(struct side_work *work, uint32_t slot, struct submission *first_graphics);

/* Makes `last_graphics` release the next frame's side work. */
void side_work_release_next(const struct side_work *work, struct submission *last_graphics);
