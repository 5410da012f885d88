#include "test_apps/scene.h"

#include "test_apps/check.h"
#include "test_apps/frame_times.h"

#include <pthread.h>
#include <stdlib.h>

/* One suspends the pass, one resumes and suspends it, and one resumes and ends it. */
#define DYNAMIC_PASS_COMMAND_BUFFERS 3

/* One command buffer's place in its frame. */
struct part {
    uint32_t image;
    bool clears, resumes, suspends;
    uint32_t first_draw, end_draw;
};

void scene_init(struct scene *scene, const struct swapchain *swapchain, uint32_t draw_count, uint32_t pipeline_count,
                uint32_t submit_count)
{
    const struct device *device = swapchain->device;
    scene->swapchain = swapchain;
    scene->draw_count = draw_count;
    scene->commands_per_submit = device->needs.dynamic_rendering ? DYNAMIC_PASS_COMMAND_BUFFERS : 1;
    if (__builtin_mul_overflow(submit_count, scene->commands_per_submit, &scene->command_count))
        fail("too many submits");
    fill_pipeline_init(&scene->fill, device, FILL_SHADER);
    triangle_pipelines_init(&scene->pipelines, swapchain, pipeline_count);
    const uint16_t indices[] = {0, 1, 2};
    buffer_init(&scene->indices, device, VK_BUFFER_USAGE_INDEX_BUFFER_BIT, indices, sizeof(indices));
}

void scene_finish(struct scene *scene)
{
    const struct device *device = scene->swapchain->device;
    buffer_finish(&scene->indices, device);
    triangle_pipelines_finish(&scene->pipelines, device);
    fill_pipeline_finish(&scene->fill, device);
}

static void record_dispatch(const struct scene *scene, VkCommandBuffer commands)
{
    const struct device *device = scene->swapchain->device;
    commands_begin_label(device, commands, "dispatch");
    fill_pipeline_dispatch(&scene->fill, commands);
    device->end_label(commands);

    /* The compute stage is there for the next frame's dispatch, which writes the same buffer. */
    VkMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT,
    };
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                         VK_PIPELINE_STAGE_VERTEX_SHADER_BIT | VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, 0, 1, &barrier, 0,
                         NULL, 0, NULL);
}

static void record_draws(const struct scene *scene, VkCommandBuffer commands, const struct part *part)
{
    vkCmdBindIndexBuffer(commands, scene->indices.handle, 0, VK_INDEX_TYPE_UINT16);
    VkPipeline bound = VK_NULL_HANDLE;
    for (uint32_t draw = part->first_draw; draw < part->end_draw; draw++) {
        uint32_t count = scene->pipelines.count;
        VkPipeline pipeline =
            scene->pipelines.handles[scene->binds_each ? draw % count : (uint64_t)draw * count / scene->draw_count];
        if (pipeline != bound)
            vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
        bound = pipeline;
        if (scene->pushes_each)
            vkCmdPushConstants(commands, scene->pipelines.layout, VK_SHADER_STAGE_VERTEX_BIT, 0, sizeof(draw),
                               &(uint32_t){draw});
        if (draw % 3 == 2)
            vkCmdDrawIndexed(commands, 3, 1, 0, 0, 0);
        else
            vkCmdDraw(commands, 3, 1, 0, 0);
    }
}

static void record_render_pass(const struct scene *scene, VkCommandBuffer commands, const struct part *part)
{
    swapchain_begin_pass(scene->swapchain, commands, part->image, part->clears);
    record_draws(scene, commands, part);
    vkCmdEndRenderPass(commands);
}

static void record_dynamic_pass(const struct scene *scene, VkCommandBuffer commands, const struct part *part)
{
    const VkImageLayout drawing = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL;
    const VkImageLayout presenting = VK_IMAGE_LAYOUT_PRESENT_SRC_KHR;
    VkRenderingAttachmentInfo attachment = {
        .sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
        .imageView = scene->swapchain->images[part->image].view,
        .imageLayout = drawing,
        .loadOp = part->clears ? VK_ATTACHMENT_LOAD_OP_CLEAR : VK_ATTACHMENT_LOAD_OP_LOAD,
        .storeOp = VK_ATTACHMENT_STORE_OP_STORE,
        .clearValue = CLEAR_COLOUR,
    };
    VkRenderingInfo info = {
        .sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
        .flags = (part->resumes ? VK_RENDERING_RESUMING_BIT : 0) | (part->suspends ? VK_RENDERING_SUSPENDING_BIT : 0),
        .renderArea = WINDOW_AREA,
        .layerCount = 1,
        .colorAttachmentCount = 1,
        .pColorAttachments = &attachment,
    };

    if (!part->resumes) {
        swapchain_change_layout(scene->swapchain, commands, part->image,
                                part->clears ? VK_IMAGE_LAYOUT_UNDEFINED : presenting, drawing);
    }
    vkCmdBeginRendering(commands, &info);
    record_draws(scene, commands, part);
    vkCmdEndRendering(commands);
    if (!part->suspends)
        swapchain_change_layout(scene->swapchain, commands, part->image, drawing, presenting);
}

static struct part part_of(const struct scene *scene, uint32_t index, uint32_t image)
{
    uint32_t place_in_submit = index % scene->commands_per_submit;
    return (struct part){
        .image = image,
        /* A resumed pass must repeat the load operation of the suspended one, though it does not act on it. */
        .clears = index<scene->commands_per_submit, .resumes = place_in_submit> 0,
        .suspends = place_in_submit + 1 < scene->commands_per_submit,
        .first_draw = (uint64_t)scene->draw_count * index / scene->command_count,
        .end_draw = (uint64_t)scene->draw_count * (index + 1) / scene->command_count,
    };
}

static void record_one(const struct scene *scene, VkCommandBuffer commands, uint32_t index, uint32_t image)
{
    const struct device *device = scene->swapchain->device;
    struct part part = part_of(scene, index, image);
    commands_begin(commands);
    if (index == 0)
        record_dispatch(scene, commands);
    if (!part.resumes)
        commands_begin_label(device, commands, "render pass");
    if (device->needs.dynamic_rendering)
        record_dynamic_pass(scene, commands, &part);
    else
        record_render_pass(scene, commands, &part);
    if (!part.suspends)
        device->end_label(commands);
    VK_CHECK(vkEndCommandBuffer, commands);
}

void scene_record(const struct scene *scene, const VkCommandBuffer *commands, uint32_t image)
{
    for (uint32_t i = 0; i < scene->command_count; i++)
        record_one(scene, commands[i], i, image);
}

struct recorder {
    const struct scene *scene;
    VkCommandBuffer commands;
    uint32_t index, image;
    uint64_t cpu_ns;
    pthread_t thread;
};

static void *record_on_thread(void *argument)
{
    struct recorder *recorder = argument;
    uint64_t begin_ns = thread_cpu_ns();
    record_one(recorder->scene, recorder->commands, recorder->index, recorder->image);
    recorder->cpu_ns = thread_cpu_ns() - begin_ns;
    return NULL;
}

uint64_t scene_record_in_parallel(const struct scene *scene, const VkCommandBuffer *commands, uint32_t image)
{
    struct recorder *recorders = allocate_array(scene->command_count, sizeof(*recorders));
    for (uint32_t i = 0; i < scene->command_count; i++) {
        recorders[i] = (struct recorder){.scene = scene, .commands = commands[i], .index = i, .image = image};
        if (pthread_create(&recorders[i].thread, NULL, record_on_thread, &recorders[i]) != 0)
            fail("cannot start a thread");
    }
    uint64_t cpu_ns = 0;
    for (uint32_t i = 0; i < scene->command_count; i++) {
        pthread_join(recorders[i].thread, NULL);
        cpu_ns += recorders[i].cpu_ns;
    }
    free(recorders);
    return cpu_ns;
}
