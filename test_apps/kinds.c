/* sqtt-kinds: each frame holds one kind of work that the other programs lack. Exits with 77 if the GPU lacks it. */
#include "test_apps/check.h"
#include "test_apps/options.h"
#include "test_apps/pipelines.h"
#include "test_apps/side_kinds.h"

#include <string.h>

#include "launch_task.spv.h"
#include "patch_tesc.spv.h"
#include "patch_tese.spv.h"
#include "spill_comp.spv.h"
#include "triangle_mesh.spv.h"

#define FRAMES 6
#define ARGUMENT_STRIDE_BYTES 32

#define TESSELLATION SHADER(TESSELLATION_CONTROL_BIT, patch_tesc), SHADER(TESSELLATION_EVALUATION_BIT, patch_tese)
#define MESH SHADER(MESH_BIT_EXT, triangle_mesh)

struct app {
    struct device device;
    struct swapchain swapchain;
    struct triangle_pipelines plain;
    VkPipeline special;
    struct fill_pipeline fill, spill;
    struct buffer ones; /* Serves as arguments, counts, indices and conditions. */
    VkCommandBuffer primary, secondary, early;
    uint32_t image;
};

struct kind {
    const char *name;
    void (*record)(struct app *app, VkCommandBuffer commands);
    struct shader shaders[MAX_STAGES];
    const char *extension;
    const void *extension_features;
    const char *required_extensions[4];
    enum pipeline_form form;
    void (*run_first)(const struct device *device, VkCommandBuffer commands);
};

static void bind_and_draw(VkCommandBuffer commands, VkPipeline pipeline)
{
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
    vkCmdDraw(commands, 3, 1, 0, 0);
}

/* Between plain draws, so that any shader which is left over from one pipeline to the next shows. */
static void record_special(struct app *app, VkCommandBuffer commands)
{
    swapchain_begin_pass(&app->swapchain, commands, app->image, true);
    bind_and_draw(commands, app->plain.handles[0]);
    bind_and_draw(commands, app->special);
    bind_and_draw(commands, app->plain.handles[0]);
    vkCmdEndRenderPass(commands);
}

static void record_secondary(struct app *app, VkCommandBuffer commands)
{
    VkCommandBufferInheritanceInfo inherited = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO};
    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                      .pInheritanceInfo = &inherited};
    VK_CHECK(vkBeginCommandBuffer, app->secondary, &begin);
    /* More than its first IB holds. */
    for (int i = 0; i < 5000; i++)
        fill_pipeline_dispatch(&app->fill, app->secondary);
    VK_CHECK(vkEndCommandBuffer, app->secondary);
    vkCmdExecuteCommands(commands, 1, &app->secondary);
    record_special(app, commands);
}

static void record_indirect(struct app *app, VkCommandBuffer commands)
{
    VkBuffer ones = app->ones.handle;
    fill_pipeline_dispatch(&app->fill, commands);
    vkCmdDispatchIndirect(commands, ones, 0);
    swapchain_begin_pass(&app->swapchain, commands, app->image, true);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, app->special);
    vkCmdBindIndexBuffer(commands, ones, 0, VK_INDEX_TYPE_UINT32);
    for (uint32_t count = 1; count <= 2; count++) {
        vkCmdDrawIndirect(commands, ones, 0, count, ARGUMENT_STRIDE_BYTES);
        vkCmdDrawIndexedIndirect(commands, ones, 0, count, ARGUMENT_STRIDE_BYTES);
    }
    vkCmdDrawIndirectCount(commands, ones, 0, ones, 0, 2, ARGUMENT_STRIDE_BYTES);
    vkCmdDrawIndexedIndirectCount(commands, ones, 0, ones, 0, 2, ARGUMENT_STRIDE_BYTES);
    vkCmdEndRenderPass(commands);
}

static void record_conditional(struct app *app, VkCommandBuffer commands)
{
    VkConditionalRenderingBeginInfoEXT condition = {
        .sType = VK_STRUCTURE_TYPE_CONDITIONAL_RENDERING_BEGIN_INFO_EXT,
        .buffer = app->ones.handle,
    };
    /* RADV 22.3 leaves a condition's buffer out of the job unless something else names it. */
    vkCmdBindIndexBuffer(commands, app->ones.handle, 0, VK_INDEX_TYPE_UINT32);
    DEVICE_CALL(&app->device, vkCmdBeginConditionalRenderingEXT)(commands, &condition);
    fill_pipeline_dispatch(&app->fill, commands);
    record_special(app, commands);
    DEVICE_CALL(&app->device, vkCmdEndConditionalRenderingEXT)(commands);
}

static void record_spill(struct app *app, VkCommandBuffer commands)
{
    fill_pipeline_dispatch(&app->spill, commands);
    record_special(app, commands);
}

/* The second pipeline takes the memory of the first, which has run and gone by then. */
static void record_replaced(struct app *app, VkCommandBuffer commands)
{
    const struct shader shaders[] = {SHADER(COMPUTE_BIT, spill_comp), FILL_SHADER};
    for (int i = 0; i < 2; i++) {
        struct fill_pipeline passing;
        fill_pipeline_init(&passing, &app->device, shaders[i]);
        commands_begin(app->early);
        fill_pipeline_dispatch(&passing, app->early);
        commands_run(&app->device, app->early);
        fill_pipeline_finish(&passing, &app->device);
    }
    record_special(app, commands);
}

static void record_prolog(struct app *app, VkCommandBuffer commands)
{
    swapchain_begin_pass(&app->swapchain, commands, app->image, true);
    /* The prolog for a divisor finds its vertex shader through a table. */
    for (uint32_t divisor = 0; divisor <= 3; divisor += 3) {
        set_dynamic_vertex_input(&app->device, commands, app->ones.handle, VK_FORMAT_R32G32B32A32_SFLOAT, divisor);
        bind_and_draw(commands, app->special);
    }
    vkCmdEndRenderPass(commands);
}

static void record_multi(struct app *app, VkCommandBuffer commands)
{
    const VkMultiDrawInfoEXT plain[] = {{0, 3}, {3, 6}};
    const VkMultiDrawIndexedInfoEXT indexed[] = {{0, 3, 0}, {3, 6, 0}, {0, 9, 0}};
    swapchain_begin_pass(&app->swapchain, commands, app->image, true);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, app->special);
    vkCmdBindIndexBuffer(commands, app->ones.handle, 0, VK_INDEX_TYPE_UINT32);
    DEVICE_CALL(&app->device, vkCmdDrawMultiEXT)(commands, 2, plain, 1, 0, sizeof(plain[0]));
    /* With one vertex offset for all, the driver can merge them. */
    DEVICE_CALL(&app->device, vkCmdDrawMultiIndexedEXT)(commands, 3, indexed, 1, 0, sizeof(indexed[0]), &(int32_t){0});
    vkCmdEndRenderPass(commands);
}

static void record_mesh(struct app *app, VkCommandBuffer commands)
{
    VkBuffer ones = app->ones.handle;
    swapchain_begin_pass(&app->swapchain, commands, app->image, true);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, app->special);
    DEVICE_CALL(&app->device, vkCmdDrawMeshTasksEXT)(commands, 2, 3, 1);
    DEVICE_CALL(&app->device, vkCmdDrawMeshTasksIndirectEXT)(commands, ones, 0, 2, ARGUMENT_STRIDE_BYTES);
    bind_and_draw(commands, app->plain.handles[0]);
    vkCmdEndRenderPass(commands);
}

static void draw_frame(struct app *app, const struct kind *kind, uint32_t frame_index)
{
    struct frame frame = swapchain_begin_frame(&app->swapchain, frame_index);
    app->image = frame.image;
    if (kind->run_first)
        kind->run_first(&app->device, app->early);
    commands_begin(app->primary);
    kind->record(app, app->primary);
    VK_CHECK(vkEndCommandBuffer, app->primary);
    swapchain_submit_frame(&app->swapchain, frame, app->primary);
    VK_CHECK(vkDeviceWaitIdle, app->device.handle);
}

static void run(const struct kind *kind)
{
    struct app app = {0};
    device_init(&app.device, (struct device_needs){.presents = true,
                                                   .every_stage = true,
                                                   .labels = true,
                                                   .side_queues = kind->run_first == run_generated_compute_commands,
                                                   .extension = kind->extension,
                                                   .required_extensions = kind->required_extensions,
                                                   .extension_features = kind->extension_features});
    swapchain_init(&app.swapchain, &app.device);
    triangle_pipelines_init(&app.plain, &app.swapchain, 1);
    app.special = graphics_pipeline_create(&app.swapchain, app.plain.layout, kind->shaders, 1, kind->form);
    /* With these alive, the driver would share their code with the passing pipelines. */
    if (kind->record != record_replaced) {
        fill_pipeline_init(&app.fill, &app.device, FILL_SHADER);
        fill_pipeline_init(&app.spill, &app.device, (struct shader)SHADER(COMPUTE_BIT, spill_comp));
    }
    uint32_t ones[2 * ARGUMENT_STRIDE_BYTES];
    for (size_t i = 0; i < sizeof(ones) / sizeof(ones[0]); i++)
        ones[i] = 1;
    buffer_init(&app.ones, &app.device,
                VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT | VK_BUFFER_USAGE_INDEX_BUFFER_BIT |
                    VK_BUFFER_USAGE_VERTEX_BUFFER_BIT |
                    (kind->record == record_conditional ? VK_BUFFER_USAGE_CONDITIONAL_RENDERING_BIT_EXT : 0),
                ones, sizeof(ones));
    commands_allocate(&app.device, QUEUE_MAIN, 1, &app.primary);
    commands_allocate(&app.device, QUEUE_MAIN, 1, &app.early);
    app.secondary = commands_allocate_secondary(&app.device);

    for (uint32_t i = 0; i < FRAMES; i++)
        draw_frame(&app, kind, i);

    finish_rays(&app.device);
    buffer_finish(&app.ones, &app.device);
    fill_pipeline_finish(&app.spill, &app.device);
    fill_pipeline_finish(&app.fill, &app.device);
    vkDestroyPipeline(app.device.handle, app.special, NULL);
    triangle_pipelines_finish(&app.plain, &app.device);
    swapchain_finish(&app.swapchain);
    device_finish(&app.device);
}

int main(int argc, char **argv)
{
    VkPhysicalDeviceConditionalRenderingFeaturesEXT conditions = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_CONDITIONAL_RENDERING_FEATURES_EXT, .conditionalRendering = true};
    VkPhysicalDeviceMeshShaderFeaturesEXT meshes = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MESH_SHADER_FEATURES_EXT, .taskShader = true, .meshShader = true};
    VkPhysicalDeviceVertexInputDynamicStateFeaturesEXT inputs = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VERTEX_INPUT_DYNAMIC_STATE_FEATURES_EXT,
        .vertexInputDynamicState = true};
    VkPhysicalDeviceGraphicsPipelineLibraryFeaturesEXT libraries = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_GRAPHICS_PIPELINE_LIBRARY_FEATURES_EXT, NULL, true};
    VkPhysicalDeviceRayTracingPipelineFeaturesKHR rays = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_FEATURES_KHR, .rayTracingPipeline = true};
    VkPhysicalDeviceAccelerationStructureFeaturesKHR structures = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_FEATURES_KHR, .accelerationStructure = true};
    VkPhysicalDeviceMultiDrawFeaturesEXT multi = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MULTI_DRAW_FEATURES_EXT, NULL,
                                                  true};
    const struct shader vertex = TRIANGLE_SHADER, pixel = TINT_SHADER;
    const struct kind kinds[] = {
        {"secondary", record_secondary, .shaders = {vertex, pixel}},
        {"indirect", record_indirect, .shaders = {vertex, pixel}},
        {"conditional",
         record_conditional,
         {vertex, pixel},
         VK_EXT_CONDITIONAL_RENDERING_EXTENSION_NAME,
         .extension_features = &conditions},
        {"spill", record_spill, .shaders = {vertex, pixel}},
        {"replaced", record_replaced, .shaders = {vertex, pixel}},
        {"no_pixel", record_special, .shaders = {vertex}},
        {"tessellation", record_special, .shaders = {vertex, TESSELLATION, pixel}},
        {"geometry", record_special, .shaders = {vertex, SHRINK_SHADER, pixel}},
        {"all_stages", record_special, .shaders = {vertex, TESSELLATION, SHRINK_SHADER, pixel}},
        {"prolog",
         record_prolog,
         {FETCH_SHADER, pixel},
         VK_EXT_VERTEX_INPUT_DYNAMIC_STATE_EXTENSION_NAME,
         &inputs,
         .form = PIPELINE_WITH_DYNAMIC_INPUT},
        {"library",
         record_special,
         {vertex, pixel},
         VK_EXT_GRAPHICS_PIPELINE_LIBRARY_EXTENSION_NAME,
         &libraries,
         {VK_KHR_PIPELINE_LIBRARY_EXTENSION_NAME},
         .form = PIPELINE_FROM_LIBRARIES},
        {"objects",
         record_special,
         {vertex, pixel},
         "VK_EXT_shader_object",
         &SHADER_OBJECT_FEATURES,
         .run_first = run_shader_objects},
        {"rays",
         record_special,
         {vertex, pixel},
         VK_KHR_RAY_TRACING_PIPELINE_EXTENSION_NAME,
         &rays,
         {VK_KHR_ACCELERATION_STRUCTURE_EXTENSION_NAME, VK_KHR_DEFERRED_HOST_OPERATIONS_EXTENSION_NAME,
          VK_KHR_PIPELINE_LIBRARY_EXTENSION_NAME},
         .run_first = run_rays},
        {"generated",
         record_special,
         {vertex, pixel},
         "VK_EXT_device_generated_commands",
         &GENERATED_COMMANDS_FEATURES,
         {"VK_KHR_maintenance5"},
         .run_first = run_generated_commands},
        {"generated_compute",
         record_special,
         {vertex, pixel},
         "VK_EXT_device_generated_commands",
         &GENERATED_COMMANDS_FEATURES,
         {"VK_KHR_maintenance5"},
         .run_first = run_generated_compute_commands},
        {"structures",
         record_special,
         {vertex, pixel},
         VK_KHR_ACCELERATION_STRUCTURE_EXTENSION_NAME,
         &structures,
         {VK_KHR_DEFERRED_HOST_OPERATIONS_EXTENSION_NAME},
         .run_first = run_structures},
        {"multi", record_multi, {vertex, pixel}, VK_EXT_MULTI_DRAW_EXTENSION_NAME, .extension_features = &multi},
        {"mesh", record_mesh, {MESH, pixel}, VK_EXT_MESH_SHADER_EXTENSION_NAME, .extension_features = &meshes},
        {"task",
         record_mesh,
         {SHADER(TASK_BIT_EXT, launch_task), MESH, pixel},
         VK_EXT_MESH_SHADER_EXTENSION_NAME,
         .extension_features = &meshes},
    };
    const char *name = "";
    const struct app_option options[] = {{"kind", "NAME", .text = &name}, {0}};
    options_parse(options, argc, argv);
    for (size_t i = 0; i < sizeof(kinds) / sizeof(kinds[0]); i++)
        if (strcmp(name, kinds[i].name) == 0) {
            run(&kinds[i]);
            return 0;
        }
    options_refuse(options, "no such kind");
}
