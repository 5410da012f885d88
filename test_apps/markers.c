/* sqtt-markers: frames with the labels, names, barriers and transfers of an engine. Each has two command buffers. */
#include "test_apps/check.h"
#include "test_apps/image.h"
#include "test_apps/options.h"
#include "test_apps/pipelines.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "spill_comp.spv.h"

#define SIDE_PIXELS 1024 /* Enough for the driver to compress images, and to fill their metadata with a shader. */
#define THREAD_COUNT 8
#define QUERY_COUNT 4096 /* Enough for the driver to reset them with a shader. */
#define BUFFER_BYTES (SIDE_PIXELS * SIDE_PIXELS * 4)
#define SOURCE_LAYOUT VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL
#define TARGET_LAYOUT VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL

#define INSTANCE_CALL(app, name) ((PFN_##name)vkGetInstanceProcAddr((app)->device.instance, #name))
#define LABEL(text) (&(VkDebugUtilsLabelEXT){.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, .pLabelName = (text)})
#define MARKER(text) \
    (&(VkDebugMarkerMarkerInfoEXT){.sType = VK_STRUCTURE_TYPE_DEBUG_MARKER_MARKER_INFO_EXT, .pMarkerName = (text)})

struct app {
    struct device device;
    struct swapchain swapchain;
    struct triangle_pipelines triangles;
    struct fill_pipeline fill, spill;
    struct image first, second, multisampled, depth;
    struct buffer buffers[2];
    VkEvent event;
    VkQueryPool occlusions, timestamps;
    VkCommandBuffer commands[2], secondary;
    uint32_t frame_number, image;
};

struct scene {
    const char *name;
    void (*record)(struct app *app, VkCommandBuffer first, VkCommandBuffer second);
    struct device_needs needs;
};

static void push(struct app *app, VkCommandBuffer commands, const char *text)
{
    commands_begin_label(&app->device, commands, text);
}

static void pop(struct app *app, VkCommandBuffer commands)
{
    app->device.end_label(commands);
}

static void draw(struct app *app, VkCommandBuffer commands, uint32_t pipeline)
{
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, app->triangles.handles[pipeline]);
    vkCmdDraw(commands, 3, 1, 0, 0);
}

static void memory_barrier(VkCommandBuffer commands, VkAccessFlags reads)
{
    VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_SHADER_WRITE_BIT, reads};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, 0, 1,
                         &barrier, 0, NULL, 0, NULL);
}

/* Labels that are nested, that span command buffers and frames, and that are on the queue. */
static void record_labels(struct app *app, VkCommandBuffer first, VkCommandBuffer second)
{
    VkQueue queue = app->device.queues[QUEUE_MAIN].handle;
    char text[32];
    if (app->frame_number == 1)
        INSTANCE_CALL(app, vkQueueBeginDebugUtilsLabelEXT)(queue, LABEL("level"));
    else
        pop(app, first);
    INSTANCE_CALL(app, vkQueueInsertDebugUtilsLabelEXT)(queue, LABEL("tick"));
    push(app, first, "both");
    push(app, first, "cull <lights>");
    fill_pipeline_dispatch(&app->fill, first);
    pop(app, first);
    INSTANCE_CALL(app, vkCmdInsertDebugUtilsLabelEXT)(first, LABEL("here"));
    fill_pipeline_dispatch(&app->fill, second);
    pop(app, second);
    snprintf(text, sizeof(text), "after %u", app->frame_number);
    push(app, second, text);
}

/* Not valid Vulkan, but engines do it. */
static void record_unbalanced(struct app *app, VkCommandBuffer first, VkCommandBuffer second)
{
    static char long_text[5000];
    memset(long_text, 'x', sizeof(long_text) - 1);
    for (int i = 0; i < 3; i++)
        pop(app, first);
    push(app, first, long_text);
    for (int i = 0; i < 300; i++)
        push(app, first, "");
    fill_pipeline_dispatch(&app->fill, first);
    fill_pipeline_dispatch(&app->fill, second);
}

static void record_debug_marker(struct app *app, VkCommandBuffer first, VkCommandBuffer second)
{
    (void)second;
    VkExtensionProperties offered[512];
    uint32_t count = sizeof(offered) / sizeof(offered[0]), found = 0;
    VK_CHECK(vkEnumerateDeviceExtensionProperties, app->device.physical, NULL, &count, offered);
    for (uint32_t i = 0; i < count; i++)
        found += strcmp(offered[i].extensionName, VK_EXT_DEBUG_MARKER_EXTENSION_NAME) == 0;
    if (found != 1)
        fail("VK_EXT_debug_marker is listed %u times", found);

    VkDebugMarkerObjectNameInfoEXT name = {VK_STRUCTURE_TYPE_DEBUG_MARKER_OBJECT_NAME_INFO_EXT, NULL,
                                           VK_DEBUG_REPORT_OBJECT_TYPE_PIPELINE_EXT, (uint64_t)app->fill.handle,
                                           "old name"};
    check_result("vkDebugMarkerSetObjectNameEXT",
                 DEVICE_CALL(&app->device, vkDebugMarkerSetObjectNameEXT)(app->device.handle, &name));
    DEVICE_CALL(&app->device, vkCmdDebugMarkerBeginEXT)(first, MARKER("old"));
    fill_pipeline_dispatch(&app->fill, first);
    DEVICE_CALL(&app->device, vkCmdDebugMarkerInsertEXT)(first, MARKER("style"));
    DEVICE_CALL(&app->device, vkCmdDebugMarkerEndEXT)(first);
}

/* One named by the program, one by its SPIR-V, the driver's clear, one named again, and one without a name. */
static void record_names(struct app *app, VkCommandBuffer first, VkCommandBuffer second)
{
    if (app->frame_number == 1) {
        device_name_object(&app->device, VK_OBJECT_TYPE_PIPELINE, (uint64_t)app->fill.handle, "light culling");
        device_name_object(&app->device, VK_OBJECT_TYPE_PIPELINE, (uint64_t)app->triangles.handles[0], "opaque");
    }
    fill_pipeline_dispatch(&app->fill, first);
    fill_pipeline_dispatch(&app->spill, first);
    vkCmdBindPipeline(second, VK_PIPELINE_BIND_POINT_GRAPHICS, app->triangles.handles[0]);
    swapchain_begin_pass(&app->swapchain, second, app->image, true);
    vkCmdDraw(second, 3, 1, 0, 0);
    draw(app, second, 1);
    vkCmdEndRenderPass(second);
}

static void record_barriers(struct app *app, VkCommandBuffer first, VkCommandBuffer second)
{
    fill_pipeline_dispatch(&app->fill, first);
    memory_barrier(first, VK_ACCESS_SHADER_READ_BIT);
    vkCmdDispatch(first, 1, 1, 1);
    memory_barrier(first, VK_ACCESS_UNIFORM_READ_BIT);
    vkCmdDispatch(first, 2, 1, 1);

    VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_SHADER_WRITE_BIT,
                               VK_ACCESS_SHADER_READ_BIT};
    const VkPipelineStageFlags compute = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
    fill_pipeline_dispatch(&app->fill, second);
    vkCmdSetEvent(second, app->event, compute);
    vkCmdWaitEvents(second, 1, &app->event, compute, compute, 1, &barrier, 0, NULL, 0, NULL);
    vkCmdDispatch(second, 1, 1, 1);
}

/* Without the layer each run of barriers makes one flush. */
static void record_barrier_runs(struct app *app, VkCommandBuffer first, VkCommandBuffer second)
{
    fill_pipeline_dispatch(&app->fill, first);
    for (int i = 0; i < 3; i++)
        memory_barrier(first, VK_ACCESS_SHADER_READ_BIT);
    vkCmdDispatch(first, 1, 1, 1);
    vkCmdBindPipeline(second, VK_PIPELINE_BIND_POINT_COMPUTE, app->fill.handle);
    for (int i = 0; i < 3; i++) {
        push(app, second, "barrier");
        memory_barrier(second, VK_ACCESS_SHADER_READ_BIT);
        pop(app, second);
    }
    fill_pipeline_dispatch(&app->fill, second);
}

static void record_transfers(struct app *app, VkCommandBuffer first, VkCommandBuffer second)
{
    const VkImageSubresourceLayers colour = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1};
    const VkExtent3D extent = {SIDE_PIXELS, SIDE_PIXELS, 1};
    const VkBufferImageCopy texels = {.imageSubresource = colour, .imageExtent = extent};
    const VkOffset3D corner = {SIDE_PIXELS, SIDE_PIXELS, 1};
    VkImage source = app->first.handle, target = app->second.handle;

    image_change_layout(&app->first, first, VK_IMAGE_LAYOUT_UNDEFINED, TARGET_LAYOUT);
    vkCmdCopyBufferToImage(first, app->buffers[1].handle, source, TARGET_LAYOUT, 1, &texels);
    image_change_layout(&app->second, first, VK_IMAGE_LAYOUT_UNDEFINED, TARGET_LAYOUT);
    vkCmdClearColorImage(first, target, TARGET_LAYOUT, &CLEAR_COLOUR.color, 1, &app->second.range);
    image_change_layout(&app->depth, first, VK_IMAGE_LAYOUT_UNDEFINED, TARGET_LAYOUT);
    vkCmdClearDepthStencilImage(first, app->depth.handle, TARGET_LAYOUT, &(VkClearDepthStencilValue){0.5f, 0}, 1,
                                &app->depth.range);

    image_change_layout(&app->first, second, TARGET_LAYOUT, SOURCE_LAYOUT);
    vkCmdCopyImage(second, source, SOURCE_LAYOUT, target, TARGET_LAYOUT, 1,
                   &(VkImageCopy){.srcSubresource = colour, .dstSubresource = colour, .extent = extent});
    vkCmdBlitImage(second, source, SOURCE_LAYOUT, target, TARGET_LAYOUT, 1,
                   &(VkImageBlit){colour, {{0}, corner}, colour, {{0}, corner}}, VK_FILTER_LINEAR);
    vkCmdCopyImageToBuffer(second, source, SOURCE_LAYOUT, app->buffers[0].handle, 1, &texels);
    vkCmdFillBuffer(second, app->buffers[0].handle, 0, BUFFER_BYTES, 1);
    vkCmdCopyBuffer(second, app->buffers[0].handle, app->buffers[1].handle, 1, &(VkBufferCopy){.size = BUFFER_BYTES});
    image_change_layout(&app->multisampled, second, VK_IMAGE_LAYOUT_UNDEFINED, SOURCE_LAYOUT);
    vkCmdResolveImage(second, app->multisampled.handle, SOURCE_LAYOUT, target, TARGET_LAYOUT, 1,
                      &(VkImageResolve){.srcSubresource = colour, .dstSubresource = colour, .extent = extent});
    fill_pipeline_dispatch(&app->fill, second);
}

static void record_attachments(struct app *app, VkCommandBuffer first, VkCommandBuffer second)
{
    VkRenderingAttachmentInfo colour = image_cleared_attachment(&app->first),
                              depth = image_cleared_attachment(&app->depth);
    image_change_layout(&app->first, first, VK_IMAGE_LAYOUT_UNDEFINED, IMAGE_DRAWING_LAYOUT);
    image_begin_rendering(first, &colour, NULL, SIDE_PIXELS, 0);
    draw(app, first, 0);
    vkCmdClearAttachments(first, 1, &(VkClearAttachment){VK_IMAGE_ASPECT_COLOR_BIT, 0, CLEAR_COLOUR}, 1,
                          &(VkClearRect){WINDOW_AREA, 0, 1});
    vkCmdDraw(first, 3, 1, 0, 0);
    vkCmdEndRendering(first);
    image_change_layout(&app->depth, first, VK_IMAGE_LAYOUT_UNDEFINED, IMAGE_DRAWING_LAYOUT);
    image_begin_rendering(first, &colour, &depth, WINDOW_SIDE_PIXELS, 0);
    vkCmdEndRendering(first);
    image_change_layout(&app->first, first, IMAGE_DRAWING_LAYOUT, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL);
    image_begin_rendering(first, NULL, &depth, SIDE_PIXELS, 0);
    vkCmdEndRendering(first);
    image_change_layout(&app->depth, first, IMAGE_DRAWING_LAYOUT, VK_IMAGE_LAYOUT_GENERAL);

    VkRenderingAttachmentInfo resolved = image_cleared_attachment(&app->multisampled);
    resolved.resolveMode = VK_RESOLVE_MODE_AVERAGE_BIT;
    resolved.resolveImageView = app->second.view;
    resolved.resolveImageLayout = IMAGE_DRAWING_LAYOUT;
    image_change_layout(&app->second, second, VK_IMAGE_LAYOUT_UNDEFINED, IMAGE_DRAWING_LAYOUT);
    fill_pipeline_dispatch(&app->fill, second);
    image_change_layout(&app->multisampled, second, VK_IMAGE_LAYOUT_UNDEFINED, IMAGE_DRAWING_LAYOUT);
    image_begin_rendering(second, &resolved, NULL, WINDOW_SIDE_PIXELS, 0);
    vkCmdEndRendering(second);
    vkCmdDispatch(second, 1, 1, 1);
}

/* Labels lie between the suspension and the resumption, where no anchor may. */
static void record_suspended(struct app *app, VkCommandBuffer first, VkCommandBuffer second)
{
    VkRenderingAttachmentInfo colour = image_cleared_attachment(&app->first);
    image_change_layout(&app->first, first, VK_IMAGE_LAYOUT_UNDEFINED, IMAGE_DRAWING_LAYOUT);
    for (int i = 0; i < 2; i++) {
        VkCommandBuffer commands = i ? second : first;
        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, app->fill.handle);
        push(app, commands, i ? "resumed" : "suspended");
        image_begin_rendering(commands, &colour, NULL, WINDOW_SIDE_PIXELS,
                              i ? VK_RENDERING_RESUMING_BIT : VK_RENDERING_SUSPENDING_BIT);
        draw(app, commands, 0);
        vkCmdEndRendering(commands);
        pop(app, commands);
    }
}

static void set_state(struct app *app, VkCommandBuffer commands)
{
    VkBuffer buffer = app->buffers[0].handle;
    vkCmdBindIndexBuffer(commands, buffer, 0, VK_INDEX_TYPE_UINT32);
    vkCmdBindVertexBuffers(commands, 0, 1, &buffer, &(VkDeviceSize){0});
    vkCmdPushConstants(commands, app->triangles.layout, VK_SHADER_STAGE_VERTEX_BIT, 0, sizeof(float), &(float){1});
    vkCmdSetViewport(commands, 0, 1, &(VkViewport){0, 0, WINDOW_SIDE_PIXELS, WINDOW_SIDE_PIXELS, 0, 1});
    vkCmdSetScissor(commands, 0, 1, &WINDOW_AREA);
    vkCmdSetLineWidth(commands, 1);
    vkCmdSetDepthBias(commands, 0, 0, 0);
    vkCmdSetBlendConstants(commands, (float[4]){0});
    vkCmdSetDepthBounds(commands, 0, 1);
    vkCmdSetStencilCompareMask(commands, VK_STENCIL_FACE_FRONT_BIT, 1);
    vkCmdSetStencilWriteMask(commands, VK_STENCIL_FACE_FRONT_BIT, 1);
    vkCmdSetStencilReference(commands, VK_STENCIL_FACE_FRONT_BIT, 1);
}

/* Each call that starts no work, inside a pass and outside; and the work that queries need. */
static void record_state(struct app *app, VkCommandBuffer first, VkCommandBuffer second)
{
    vkCmdResetQueryPool(first, app->occlusions, 0, QUERY_COUNT);
    vkCmdResetQueryPool(first, app->timestamps, 0, QUERY_COUNT);
    set_state(app, first);
    vkCmdWriteTimestamp(first, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, app->timestamps, 0);
    fill_pipeline_dispatch(&app->fill, first);
    image_change_layout(&app->first, first, VK_IMAGE_LAYOUT_UNDEFINED, IMAGE_DRAWING_LAYOUT);
    VkRenderingAttachmentInfo colour = image_cleared_attachment(&app->first);
    colour.loadOp = VK_ATTACHMENT_LOAD_OP_LOAD;
    image_begin_rendering(second, &colour, NULL, WINDOW_SIDE_PIXELS, 0);
    set_state(app, second);
    vkCmdBeginQuery(second, app->occlusions, 0, 0);
    draw(app, second, 0);
    vkCmdEndQuery(second, app->occlusions, 0);
    vkCmdEndRendering(second);
    vkCmdCopyQueryPoolResults(second, app->occlusions, 0, 1, app->buffers[1].handle, 0, sizeof(uint32_t), 0);
}

static void record_secondaries(struct app *app, VkCommandBuffer first, VkCommandBuffer second)
{
    VkCommandBufferInheritanceInfo inherited = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO,
                                                .renderPass = app->swapchain.clearing_pass};
    VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, NULL,
                                      VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT, &inherited};
    VK_CHECK(vkBeginCommandBuffer, app->secondary, &begin);
    push(app, app->secondary, "secondary");
    draw(app, app->secondary, 0);
    pop(app, app->secondary);
    VK_CHECK(vkEndCommandBuffer, app->secondary);

    push(app, first, "pass");
    swapchain_begin_pass_of(&app->swapchain, first, app->image, true, VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS);
    vkCmdExecuteCommands(first, 1, &app->secondary);
    vkCmdEndRenderPass(first);
    pop(app, first);
    fill_pipeline_dispatch(&app->fill, second);
}

struct recorder {
    struct app *app;
    pthread_t thread;
    VkCommandPool pool;
    VkCommandBuffer commands;
    char label[16];
};

static void *record_on_thread(void *argument)
{
    struct recorder *recorder = argument;
    recorder->commands = commands_allocate_alone(&recorder->app->device, QUEUE_ASYNC_COMPUTE, &recorder->pool);
    commands_begin(recorder->commands);
    for (int i = 0; i < 100; i++) {
        push(recorder->app, recorder->commands, recorder->label);
        fill_pipeline_dispatch(&recorder->app->fill, recorder->commands);
        memory_barrier(recorder->commands, VK_ACCESS_SHADER_WRITE_BIT);
        pop(recorder->app, recorder->commands);
    }
    VK_CHECK(vkEndCommandBuffer, recorder->commands);
    return NULL;
}

/* Threads record for the compute queue, into pools that last for one frame. */
static void record_threads(struct app *app, VkCommandBuffer first, VkCommandBuffer second)
{
    (void)first, (void)second;
    if (!app->device.queues[QUEUE_ASYNC_COMPUTE].handle)
        fail("the GPU has no compute queue");
    struct recorder recorders[THREAD_COUNT];
    for (int i = 0; i < THREAD_COUNT; i++) {
        recorders[i].app = app;
        snprintf(recorders[i].label, sizeof(recorders[i].label), "thread%d", i);
        if (pthread_create(&recorders[i].thread, NULL, record_on_thread, &recorders[i]) != 0)
            fail("cannot start a thread");
    }
    for (int i = 0; i < THREAD_COUNT; i++) {
        pthread_join(recorders[i].thread, NULL);
        commands_submit(&app->device, QUEUE_ASYNC_COMPUTE,
                        &(struct submission){.commands = &recorders[i].commands, .command_count = 1});
        VK_CHECK(vkQueueWaitIdle, app->device.queues[QUEUE_ASYNC_COMPUTE].handle);
        vkDestroyCommandPool(app->device.handle, recorders[i].pool, NULL);
    }
}

static void draw_frame(struct app *app, const struct scene *scene)
{
    struct frame frame = swapchain_begin_frame(&app->swapchain, app->frame_number - 1);
    app->image = frame.image;
    VK_CHECK(vkResetEvent, app->device.handle, app->event);
    for (int i = 0; i < 2; i++)
        commands_begin(app->commands[i]);
    swapchain_change_layout(&app->swapchain, app->commands[0], frame.image, VK_IMAGE_LAYOUT_UNDEFINED,
                            VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
    scene->record(app, app->commands[0], app->commands[1]);
    for (int i = 0; i < 2; i++)
        VK_CHECK(vkEndCommandBuffer, app->commands[i]);
    struct submission submission = {.commands = app->commands, .command_count = 2};
    swapchain_wait_for_image(&app->swapchain, frame, &submission);
    swapchain_hand_over_image(&app->swapchain, frame, &submission);
    commands_submit(&app->device, QUEUE_MAIN, &submission);
    swapchain_end_frame(&app->swapchain, frame);
    VK_CHECK(vkDeviceWaitIdle, app->device.handle);
}

static void run(const struct scene *scene, uint32_t frames)
{
    struct app app = {0};
    const struct device *device = &app.device;
    struct device_needs needs = scene->needs;
    needs.presents = needs.labels = needs.submit2 = true;
    device_init(&app.device, needs);
    swapchain_init(&app.swapchain, device);
    triangle_pipelines_init(&app.triangles, &app.swapchain, 2);
    fill_pipeline_init(&app.fill, device, FILL_SHADER);
    fill_pipeline_init(&app.spill, device, (struct shader)SHADER(COMPUTE_BIT, spill_comp));
    image_init(&app.first, device, app.swapchain.format, SIDE_PIXELS, VK_SAMPLE_COUNT_1_BIT);
    image_init(&app.second, device, app.swapchain.format, SIDE_PIXELS, VK_SAMPLE_COUNT_1_BIT);
    image_init(&app.multisampled, device, app.swapchain.format, SIDE_PIXELS, VK_SAMPLE_COUNT_4_BIT);
    image_init(&app.depth, device, VK_FORMAT_D32_SFLOAT, SIDE_PIXELS, VK_SAMPLE_COUNT_1_BIT);
    for (int i = 0; i < 2; i++)
        buffer_init(&app.buffers[i], device,
                    VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                        VK_BUFFER_USAGE_INDEX_BUFFER_BIT | VK_BUFFER_USAGE_VERTEX_BUFFER_BIT,
                    NULL, BUFFER_BYTES);
    VK_CHECK(vkCreateEvent, device->handle, &(VkEventCreateInfo){.sType = VK_STRUCTURE_TYPE_EVENT_CREATE_INFO}, NULL,
             &app.event);
    VkQueryPoolCreateInfo queries = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, .queryCount = QUERY_COUNT};
    VK_CHECK(vkCreateQueryPool, device->handle, &queries, NULL, &app.occlusions);
    queries.queryType = VK_QUERY_TYPE_TIMESTAMP;
    VK_CHECK(vkCreateQueryPool, device->handle, &queries, NULL, &app.timestamps);
    commands_allocate(device, QUEUE_MAIN, 2, app.commands);
    app.secondary = commands_allocate_secondary(device);

    for (app.frame_number = 1; app.frame_number <= frames; app.frame_number++)
        draw_frame(&app, scene);

    vkDestroyQueryPool(device->handle, app.occlusions, NULL);
    vkDestroyQueryPool(device->handle, app.timestamps, NULL);
    vkDestroyEvent(device->handle, app.event, NULL);
    for (int i = 0; i < 2; i++)
        buffer_finish(&app.buffers[i], device);
    image_finish(&app.depth, device);
    image_finish(&app.multisampled, device);
    image_finish(&app.second, device);
    image_finish(&app.first, device);
    fill_pipeline_finish(&app.spill, device);
    fill_pipeline_finish(&app.fill, device);
    triangle_pipelines_finish(&app.triangles, device);
    swapchain_finish(&app.swapchain);
    device_finish(&app.device);
}

int main(int argc, char **argv)
{
    const struct scene scenes[] = {
        {"labels", record_labels, {0}},
        {"unbalanced", record_unbalanced, {0}},
        {"debug_marker", record_debug_marker, {.extension = VK_EXT_DEBUG_MARKER_EXTENSION_NAME, .debug_report = true}},
        {"names", record_names, {0}},
        {"barriers", record_barriers, {0}},
        {"barrier_runs", record_barrier_runs, {0}},
        {"transfers", record_transfers, {0}},
        {"attachments", record_attachments, {.dynamic_rendering = true}},
        {"suspended", record_suspended, {.dynamic_rendering = true}},
        {"state", record_state, {.dynamic_rendering = true}},
        {"threads", record_threads, {.side_queues = true}},
        {"secondaries", record_secondaries, {0}},
    };
    const char *name = "";
    uint32_t frames = 5;
    const struct app_option options[] = {{"scene", "NAME", .text = &name}, {"frames", "N", .number = &frames}, {0}};
    options_parse(options, argc, argv);
    for (size_t i = 0; i < sizeof(scenes) / sizeof(scenes[0]); i++)
        if (strcmp(name, scenes[i].name) == 0) {
            run(&scenes[i], frames);
            return 0;
        }
    options_refuse(options, "no such scene");
}
