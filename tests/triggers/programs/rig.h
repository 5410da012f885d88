/* An instance and a device that do a little work in each step: a frame if there is a window, or else a submit. */
#pragma once

#include "test_apps/pipelines.h"

struct rig {
    struct device device;
    struct swapchain swapchain;
    struct fill_pipeline fill;
    VkCommandBuffer commands[FRAMES_IN_FLIGHT];
    uint32_t frame_index;
};

void rig_init(struct rig *rig, struct device_needs needs);
void rig_finish(struct rig *rig);

void rig_step(struct rig *rig);
void rig_submit(struct rig *rig);
void rig_renew_swapchain(struct rig *rig);

/* Each of two threads presents this often, to a swapchain and from a queue of its own. Needs side queues. */
void rig_present_on_two_threads(struct rig *rig, uint32_t frames);
