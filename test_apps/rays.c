#include "test_apps/check.h"
#include "test_apps/pipelines.h"
#include "test_apps/side_kinds.h"

#include "cast_rgen.spv.h"
#include "cut_out_rahit.spv.h"
#include "nothing_rgen.spv.h"
#include "shade_rchit.spv.h"
#include "sky_rmiss.spv.h"
#include "square_rcall.spv.h"

#define HANDLE_BYTES 32 /* The same on every driver. */

/* Each shader makes a group, but for an any-hit shader, which joins the one before it. */
static VkPipeline create_pipeline(const struct device *device, VkPipelineLayout layout, const struct shader *shaders,
                                  uint32_t count, VkPipelineCreateFlags flags, VkPipeline library)
{
    VkPipelineShaderStageCreateInfo stages[MAX_STAGES];
    VkRayTracingShaderGroupCreateInfoKHR groups[MAX_STAGES];
    uint32_t group_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        stages[i] = pipeline_load_stage(device, shaders[i]);
        bool hits = shaders[i].stage == VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR;
        if (shaders[i].stage == VK_SHADER_STAGE_ANY_HIT_BIT_KHR)
            groups[group_count - 1].anyHitShader = i;
        else
            groups[group_count++] = (VkRayTracingShaderGroupCreateInfoKHR){
                .sType = VK_STRUCTURE_TYPE_RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR,
                .type = hits ? VK_RAY_TRACING_SHADER_GROUP_TYPE_TRIANGLES_HIT_GROUP_KHR
                             : VK_RAY_TRACING_SHADER_GROUP_TYPE_GENERAL_KHR,
                .generalShader = hits ? VK_SHADER_UNUSED_KHR : i,
                .closestHitShader = hits ? i : VK_SHADER_UNUSED_KHR,
                .anyHitShader = VK_SHADER_UNUSED_KHR,
                .intersectionShader = VK_SHADER_UNUSED_KHR,
            };
    }
    VkPipelineLibraryCreateInfoKHR linked = {VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR, NULL, 1, &library};
    VkRayTracingPipelineInterfaceCreateInfoKHR interface = {
        VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_INTERFACE_CREATE_INFO_KHR, NULL, sizeof(float), sizeof(float[2])};
    VkRayTracingPipelineCreateInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR,
        .flags = flags,
        .stageCount = count,
        .pStages = stages,
        .groupCount = group_count,
        .pGroups = groups,
        .maxPipelineRayRecursionDepth = 1,
        .pLibraryInfo = library ? &linked : NULL,
        .pLibraryInterface = &interface,
        .layout = layout,
    };
    VkPipeline pipeline;
    VK_CHECK(DEVICE_CALL(device, vkCreateRayTracingPipelinesKHR), device->handle, VK_NULL_HANDLE, VK_NULL_HANDLE, 1,
             &info, NULL, &pipeline);
    for (uint32_t i = 0; i < count; i++)
        vkDestroyShaderModule(device->handle, stages[i].module, NULL);
    return pipeline;
}

/* The simulator runs no shader, so only the first table needs a record. */
static void trace(const struct device *device, VkCommandBuffer commands, VkPipeline pipeline, struct buffer *table)
{
    char handle[HANDLE_BYTES];
    VK_CHECK(DEVICE_CALL(device, vkGetRayTracingShaderGroupHandlesKHR), device->handle, pipeline, 0, 1, sizeof(handle),
             handle);
    buffer_init(table, device, VK_BUFFER_USAGE_SHADER_BINDING_TABLE_BIT_KHR | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT,
                handle, sizeof(handle));
    VkStridedDeviceAddressRegionKHR generation = {buffer_address(table, device), HANDLE_BYTES, HANDLE_BYTES},
                                    none = {0};
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR, pipeline);
    DEVICE_CALL(device, vkCmdTraceRaysKHR)(commands, &generation, &none, &none, &none, 5, 3, 1);
}

/* They outlive the frame, because RADV's trace mode forgets a pipeline's code with the pipeline. */
static VkPipelineLayout shared_layout;
static VkPipeline shared_library, pipelines[2];

static void create_pipelines(const struct device *device)
{
    const struct shader own[] = {SHADER(RAYGEN_BIT_KHR, cast_rgen), SHADER(MISS_BIT_KHR, sky_rmiss)};
    const struct shader shared[] = {SHADER(CLOSEST_HIT_BIT_KHR, shade_rchit), SHADER(ANY_HIT_BIT_KHR, cut_out_rahit),
                                    SHADER(CALLABLE_BIT_KHR, square_rcall)};
    const struct shader lone = SHADER(RAYGEN_BIT_KHR, nothing_rgen);
    shared_layout = pipeline_create_layout(device, NULL);
    shared_library =
        create_pipeline(device, shared_layout, shared, 3, VK_PIPELINE_CREATE_LIBRARY_BIT_KHR, VK_NULL_HANDLE);
    pipelines[0] = create_pipeline(device, shared_layout, own, 2, 0, shared_library);
    pipelines[1] = create_pipeline(device, shared_layout, &lone, 1, 0, VK_NULL_HANDLE);
}

void run_rays(const struct device *device, VkCommandBuffer commands)
{
    if (!shared_layout)
        create_pipelines(device);
    struct fill_pipeline fill;
    fill_pipeline_init(&fill, device, FILL_SHADER);
    device_name_object(device, VK_OBJECT_TYPE_PIPELINE, (uint64_t)pipelines[0], "reflections");
    device_name_object(device, VK_OBJECT_TYPE_PIPELINE, (uint64_t)fill.handle, "denoise");

    struct buffer tables[2];
    commands_begin(commands);
    for (int i = 0; i < 2; i++)
        trace(device, commands, pipelines[i], &tables[i]);
    fill_pipeline_dispatch(&fill, commands);
    commands_run(device, commands);

    for (int i = 0; i < 2; i++)
        buffer_finish(&tables[i], device);
    fill_pipeline_finish(&fill, device);
}

void finish_rays(const struct device *device)
{
    for (int i = 0; i < 2; i++)
        vkDestroyPipeline(device->handle, pipelines[i], NULL);
    vkDestroyPipeline(device->handle, shared_library, NULL);
    vkDestroyPipelineLayout(device->handle, shared_layout, NULL);
}
