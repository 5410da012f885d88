/* sqtt-triangle: the plainest Vulkan 1.0 program that presents. */
#include "test_apps/check.h"
#include "test_apps/options.h"
#include "test_apps/pipelines.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

struct triangle {
    struct device device;
    struct swapchain swapchain;
    struct triangle_pipelines pipelines;
    VkCommandBuffer commands[FRAMES_IN_FLIGHT];
};

static void triangle_init(struct triangle *app)
{
    device_init(&app->device, (struct device_needs){.presents = true});
    swapchain_init(&app->swapchain, &app->device);
    triangle_pipelines_init(&app->pipelines, &app->swapchain, 1);
    commands_allocate(&app->device, QUEUE_MAIN, FRAMES_IN_FLIGHT, app->commands);
}

static void triangle_finish(struct triangle *app)
{
    VK_CHECK(vkDeviceWaitIdle, app->device.handle);
    triangle_pipelines_finish(&app->pipelines, &app->device);
    swapchain_finish(&app->swapchain);
    device_finish(&app->device);
}

static void draw_frame(const struct triangle *app, uint32_t frame_index)
{
    struct frame frame = swapchain_begin_frame(&app->swapchain, frame_index);
    VkCommandBuffer commands = app->commands[frame.slot];
    commands_begin(commands);
    swapchain_begin_pass(&app->swapchain, commands, frame.image, true);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, app->pipelines.handles[0]);
    vkCmdDraw(commands, 3, 1, 0, 0);
    vkCmdEndRenderPass(commands);
    VK_CHECK(vkEndCommandBuffer, commands);
    swapchain_submit_frame(&app->swapchain, frame, commands);
}

static void sleep_ms(uint32_t duration_ms)
{
    struct timespec left = {duration_ms / 1000, duration_ms % 1000 * 1000000L};
    while (nanosleep(&left, &left) != 0 && errno == EINTR)
        continue;
}

int main(int argc, char **argv)
{
    uint32_t frames = 10, frame_ms = 0, devices = 1;
    bool no_teardown = false;
    const struct app_option options[] = {
        {"frames", "N", .number = &frames},
        {"frame-ms", "MS", .number = &frame_ms},
        {"devices", "N", .number = &devices, .minimum = 1},
        {"no-teardown", .flag = &no_teardown},
        {0},
    };
    options_parse(options, argc, argv);

    uint32_t idle_count = devices - 1;
    struct device *idle_devices = allocate_array(idle_count, sizeof(*idle_devices));
    for (uint32_t i = 0; i < idle_count; i++)
        device_init(&idle_devices[i], (struct device_needs){.presents = true});
    struct triangle app;
    triangle_init(&app);

    for (uint32_t i = 0; i < frames; i++) {
        if (frame_ms)
            sleep_ms(frame_ms);
        draw_frame(&app, i);
        if (i == 0) {
            puts("ready");
            fflush(stdout);
        }
    }
    printf("frames %u\n", frames);
    if (no_teardown)
        exit(0);

    for (uint32_t i = 0; i < idle_count; i++)
        device_finish(&idle_devices[i]);
    free(idle_devices);
    triangle_finish(&app);
    return 0;
}
