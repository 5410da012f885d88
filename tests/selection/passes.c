/* sqtt-passes: frames of labelled compute passes, of which a pass or some frames can be made slow. It needs no window.
 */
#include "layer/frame_boundary.h"
#include "test_apps/check.h"
#include "test_apps/frame_times.h"
#include "test_apps/options.h"
#include "test_apps/pipelines.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define SLOW_PASS_FACTOR 4

static const char *const PASSES[] = {"Shadows", "Lighting", "Post"};

struct passes {
    uint32_t frames, dispatches, repeats, slow_frame, slow_count, slow_ms;
    const char *slow_pass, *marks, *times_path;
    bool slow_gpu, presents, work_between, records_once;

    struct device device;
    struct swapchain swapchain;
    struct fill_pipeline fill;
    VkCommandBuffer commands[FRAMES_IN_FLIGHT];
    VkFence finished[FRAMES_IN_FLIGHT];
    VkSemaphore gate; /* A timeline that counts the frames which the GPU may run. */
    pthread_t gatekeeper;
};

static bool marks_with(const struct passes *app, const char *way)
{
    return strcmp(app->marks, way) == 0;
}

static void require_frame_boundary(void)
{
    struct device probe;
    device_init(&probe, (struct device_needs){.submit2 = true, .extension = FRAME_BOUNDARY_EXTENSION_NAME});
    struct frame_boundary_features boundary = {.type = FRAME_BOUNDARY_FEATURES_TYPE};
    VkPhysicalDeviceFeatures2 features = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, .pNext = &boundary};
    vkGetPhysicalDeviceFeatures2(probe.physical, &features);
    if (!boundary.supported)
        fail("the GPU has " FRAME_BOUNDARY_EXTENSION_NAME " without its feature");
    device_finish(&probe);
}

static void passes_init(struct passes *app)
{
    static const struct frame_boundary_features boundary = {FRAME_BOUNDARY_FEATURES_TYPE, NULL, VK_TRUE};
    struct device_needs needs = {.presents = app->presents, .labels = true, .side_queues = true, .submit2 = true};
    if (marks_with(app, "boundary")) {
        require_frame_boundary();
        needs.extension = FRAME_BOUNDARY_EXTENSION_NAME;
        needs.extension_features = &boundary;
    }
    device_init(&app->device, needs);
    if (app->presents)
        swapchain_init(&app->swapchain, &app->device);
    fill_pipeline_init(&app->fill, &app->device, FILL_SHADER);
    commands_allocate(&app->device, QUEUE_MAIN, FRAMES_IN_FLIGHT, app->commands);
    for (unsigned i = 0; i < FRAMES_IN_FLIGHT; i++)
        app->finished[i] = fence_create(&app->device, VK_FENCE_CREATE_SIGNALED_BIT);
    app->gate = semaphore_create(&app->device, VK_SEMAPHORE_TYPE_TIMELINE);
}

static void passes_finish(struct passes *app)
{
    VK_CHECK(vkDeviceWaitIdle, app->device.handle);
    if (app->gatekeeper)
        pthread_join(app->gatekeeper, NULL);
    vkDestroySemaphore(app->device.handle, app->gate, NULL);
    for (unsigned i = 0; i < FRAMES_IN_FLIGHT; i++)
        vkDestroyFence(app->device.handle, app->finished[i], NULL);
    fill_pipeline_finish(&app->fill, &app->device);
    if (app->presents)
        swapchain_finish(&app->swapchain);
    device_finish(&app->device);
}

static void record_passes(const struct passes *app, VkCommandBuffer commands)
{
    VkMemoryBarrier written = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_SHADER_WRITE_BIT,
                               VK_ACCESS_SHADER_WRITE_BIT};
    commands_begin(commands);
    for (uint32_t i = 0; i < app->repeats * 3; i++) {
        const char *name = PASSES[i % 3];
        commands_begin_label(&app->device, commands, name);
        for (uint32_t left = app->dispatches * (strcmp(name, app->slow_pass) ? 1 : SLOW_PASS_FACTOR); left; left--)
            fill_pipeline_dispatch(&app->fill, commands);
        vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, 0, 1,
                             &written, 0, NULL, 0, NULL);
        app->device.end_label(commands);
    }
    VK_CHECK(vkEndCommandBuffer, commands);
}

static void insert_queue_label(const struct passes *app, const char *name)
{
    VkDebugUtilsLabelEXT label = {.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, .pLabelName = name};
    DEVICE_CALL(&app->device, vkQueueInsertDebugUtilsLabelEXT)(app->device.queues[QUEUE_MAIN].handle, &label);
}

static void *open_gate_later(void *argument)
{
    const struct passes *app = argument;
    usleep(app->slow_ms * 1000);
    VkSemaphoreSignalInfo signal = {VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, NULL, app->gate, 1};
    VK_CHECK(vkSignalSemaphore, app->device.handle, &signal);
    return NULL;
}

static void submit_passes(struct passes *app, uint32_t frame, bool gated)
{
    uint32_t slot = frame % FRAMES_IN_FLIGHT;
    struct frame_boundary boundary = {.type = FRAME_BOUNDARY_TYPE, .flags = FRAME_BOUNDARY_END_BIT, .frame_id = frame};
    VkSemaphoreSubmitInfo gate = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO,
                                  .semaphore = app->gate,
                                  .value = 1,
                                  .stageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT};
    VkCommandBufferSubmitInfo commands = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, NULL, app->commands[slot], 0};
    VkSubmitInfo2 batch = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO_2,
        .pNext = marks_with(app, "boundary") ? &boundary : NULL,
        .waitSemaphoreInfoCount = gated,
        .pWaitSemaphoreInfos = &gate,
        .commandBufferInfoCount = 1,
        .pCommandBufferInfos = &commands,
    };
    if (gated && pthread_create(&app->gatekeeper, NULL, open_gate_later, app) != 0)
        fail("cannot start a thread");
    VK_CHECK(vkQueueSubmit2, app->device.queues[QUEUE_MAIN].handle, 1, &batch, app->finished[slot]);
}

static void submit_nothing(const struct passes *app)
{
    VkCommandBuffer commands;
    commands_allocate(&app->device, QUEUE_MAIN, 1, &commands);
    commands_begin(commands);
    commands_run(&app->device, commands);
}

static void present(const struct passes *app, uint32_t index)
{
    struct frame frame = swapchain_begin_frame(&app->swapchain, index);
    VkCommandBuffer commands;
    commands_allocate(&app->device, QUEUE_MAIN, 1, &commands);
    commands_begin(commands);
    swapchain_change_layout(&app->swapchain, commands, frame.image, VK_IMAGE_LAYOUT_UNDEFINED,
                            VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
    VK_CHECK(vkEndCommandBuffer, commands);
    swapchain_submit_frame(&app->swapchain, frame, commands);
}

static void run_frame(struct passes *app, uint32_t frame)
{
    bool slow = app->slow_frame && frame >= app->slow_frame && frame - app->slow_frame < app->slow_count;
    if (app->work_between)
        submit_nothing(app);
    if (marks_with(app, "labels") || marks_with(app, "begin"))
        insert_queue_label(app, "AmdFrameBegin");
    fence_wait_and_reset(&app->device, app->finished[frame % FRAMES_IN_FLIGHT]);
    if (slow && !app->slow_gpu)
        usleep(app->slow_ms * 1000);
    if (!app->records_once || frame <= FRAMES_IN_FLIGHT)
        record_passes(app, app->commands[frame % FRAMES_IN_FLIGHT]);
    submit_passes(app, frame, app->slow_gpu && frame == app->slow_frame);
    if (marks_with(app, "labels") || marks_with(app, "end"))
        insert_queue_label(app, "AmdFrameEnd");
    if (app->presents)
        present(app, frame - 1);
}

int main(int argc, char **argv)
{
    struct passes app = {.frames = 10,
                         .dispatches = 50,
                         .repeats = 1,
                         .slow_count = 1,
                         .slow_ms = 100,
                         .slow_pass = "",
                         .marks = "labels"};
    const struct app_option options[] = {
        {"frames", "N", .number = &app.frames},
        {"dispatches", "IN-EACH-PASS", .number = &app.dispatches},
        {"repeats", "OF-THE-PASSES", .number = &app.repeats},
        {"slow-pass", "Shadows|Lighting|Post", .text = &app.slow_pass},
        {"slow-frame", "N", .number = &app.slow_frame},
        {"slow-count", "FRAMES", .number = &app.slow_count},
        {"slow-ms", "MS", .number = &app.slow_ms},
        {"slow-gpu", .flag = &app.slow_gpu},
        {"marks", "labels|begin|end|boundary|none", .text = &app.marks},
        {"present", .flag = &app.presents},
        {"work-between", .flag = &app.work_between},
        {"record-once", .flag = &app.records_once},
        {"times", "FILE", .text = &app.times_path},
        {0},
    };
    options_parse(options, argc, argv);
    passes_init(&app);
    /* Left in the stream's buffer. */
    puts("begun");
    struct frame_times times;
    frame_times_init(&times, app.times_path ? app.frames : 0);
    for (uint32_t frame = 1; frame <= app.frames; frame++) {
        run_frame(&app, frame);
        if (app.times_path)
            frame_times_end_frame(&times);
    }
    if (app.times_path)
        frame_times_write(&times, app.times_path);
    frame_times_finish(&times);
    fprintf(stderr, "frames %u\n", app.frames);
    passes_finish(&app);
    return 0;
}
