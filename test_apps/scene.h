/* What sqtt-draws records for the graphics queue: a dispatch, a barrier, and draws shared out over its submits. */
#pragma once

#include "test_apps/pipelines.h"

struct scene {
    const struct swapchain *swapchain;
    uint32_t draw_count;
    uint32_t commands_per_submit;
    uint32_t command_count;       /* Command buffers in a frame. */
    bool binds_each, pushes_each; /* For each draw. The caller may set them after scene_init. */
    struct fill_pipeline fill;
    struct triangle_pipelines pipelines;
    struct buffer indices;
};

void scene_init(struct scene *scene, const struct swapchain *swapchain, uint32_t draw_count, uint32_t pipeline_count,
                uint32_t submit_count);
void scene_finish(struct scene *scene);

/* Records one frame into `command_count` command buffers. */
void scene_record(const struct scene *scene, const VkCommandBuffer *commands, uint32_t image);

/* The same with a thread for each, so each needs a pool of its own. Gives the threads' CPU time. */
uint64_t scene_record_in_parallel(const struct scene *scene, const VkCommandBuffer *commands, uint32_t image);
