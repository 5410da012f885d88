#include "tests/triggers/programs/rig.h"

#include "test_apps/check.h"

#include <pthread.h>

void rig_init(struct rig *rig, struct device_needs needs)
{
    rig->frame_index = 0;
    device_init(&rig->device, needs);
    if (needs.presents)
        swapchain_init(&rig->swapchain, &rig->device);
    fill_pipeline_init(&rig->fill, &rig->device, FILL_SHADER);
    commands_allocate(&rig->device, QUEUE_MAIN, FRAMES_IN_FLIGHT, rig->commands);
}

void rig_finish(struct rig *rig)
{
    VK_CHECK(vkDeviceWaitIdle, rig->device.handle);
    fill_pipeline_finish(&rig->fill, &rig->device);
    if (rig->device.needs.presents)
        swapchain_finish(&rig->swapchain);
    device_finish(&rig->device);
}

void rig_submit(struct rig *rig)
{
    VK_CHECK(vkQueueWaitIdle, rig->device.queues[QUEUE_MAIN].handle);
    commands_begin(rig->commands[0]);
    fill_pipeline_dispatch(&rig->fill, rig->commands[0]);
    commands_run(&rig->device, rig->commands[0]);
}

void rig_step(struct rig *rig)
{
    if (!rig->device.needs.presents) {
        rig_submit(rig);
        return;
    }
    struct frame frame = swapchain_begin_frame(&rig->swapchain, rig->frame_index++);
    VkCommandBuffer commands = rig->commands[frame.slot];
    commands_begin(commands);
    fill_pipeline_dispatch(&rig->fill, commands);
    swapchain_begin_pass(&rig->swapchain, commands, frame.image, true);
    vkCmdEndRenderPass(commands);
    VK_CHECK(vkEndCommandBuffer, commands);
    swapchain_submit_frame(&rig->swapchain, frame, commands);
}

void rig_renew_swapchain(struct rig *rig)
{
    VK_CHECK(vkDeviceWaitIdle, rig->device.handle);
    swapchain_finish(&rig->swapchain);
    swapchain_init(&rig->swapchain, &rig->device);
}

struct second_window {
    struct swapchain swapchain;
    uint32_t frames;
};

static void *present_second_window(void *argument)
{
    struct second_window *window = argument;
    const struct swapchain *swapchain = &window->swapchain;
    VkFence acquired = fence_create(swapchain->device, 0);
    for (uint32_t i = 0; i < window->frames; i++) {
        uint32_t image = swapchain_acquire(swapchain, VK_NULL_HANDLE, acquired);
        fence_wait_and_reset(swapchain->device, acquired);
        swapchain_present(swapchain, image, VK_NULL_HANDLE);
    }
    vkDestroyFence(swapchain->device->handle, acquired, NULL);
    return NULL;
}

void rig_present_on_two_threads(struct rig *rig, uint32_t frames)
{
    struct second_window window = {.frames = frames};
    swapchain_init(&window.swapchain, &rig->device);
    swapchain_present_from(&window.swapchain, QUEUE_ASYNC_COMPUTE);
    pthread_t thread;
    if (pthread_create(&thread, NULL, present_second_window, &window) != 0)
        fail("pthread_create failed");
    for (uint32_t i = 0; i < frames; i++)
        rig_step(rig);
    pthread_join(thread, NULL);
    VK_CHECK(vkDeviceWaitIdle, rig->device.handle);
    swapchain_finish(&window.swapchain);
}
