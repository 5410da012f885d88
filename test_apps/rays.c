#include "test_apps/check.h"
#include "test_apps/pipelines.h"
#include "test_apps/side_kinds.h"

#include "nothing_rgen.spv.h"

#define HANDLE_BYTES 32 /* The same on every driver. */

void run_rays(const struct device *device, VkCommandBuffer commands)
{
    VkPipelineShaderStageCreateInfo stage =
        pipeline_load_stage(device, (struct shader)SHADER(RAYGEN_BIT_KHR, nothing_rgen));
    VkRayTracingShaderGroupCreateInfoKHR group = {
        .sType = VK_STRUCTURE_TYPE_RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR,
        .closestHitShader = VK_SHADER_UNUSED_KHR,
        .anyHitShader = VK_SHADER_UNUSED_KHR,
        .intersectionShader = VK_SHADER_UNUSED_KHR,
    };
    VkRayTracingPipelineCreateInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR,
        .stageCount = 1,
        .pStages = &stage,
        .groupCount = 1,
        .pGroups = &group,
        .layout = pipeline_create_layout(device, NULL),
    };
    VkPipeline pipeline;
    VK_CHECK(DEVICE_CALL(device, vkCreateRayTracingPipelinesKHR), device->handle, VK_NULL_HANDLE, VK_NULL_HANDLE, 1,
             &info, NULL, &pipeline);
    char handle[HANDLE_BYTES];
    VK_CHECK(DEVICE_CALL(device, vkGetRayTracingShaderGroupHandlesKHR), device->handle, pipeline, 0, 1, sizeof(handle),
             handle);
    struct buffer table;
    buffer_init(&table, device,
                VK_BUFFER_USAGE_SHADER_BINDING_TABLE_BIT_KHR | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT, handle,
                sizeof(handle));
    VkStridedDeviceAddressRegionKHR generation = {buffer_address(&table, device), HANDLE_BYTES, HANDLE_BYTES},
                                    none = {0};

    commands_begin(commands);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR, pipeline);
    DEVICE_CALL(device, vkCmdTraceRaysKHR)(commands, &generation, &none, &none, &none, 5, 3, 1);
    commands_run(device, commands);

    buffer_finish(&table, device);
    vkDestroyPipeline(device->handle, pipeline, NULL);
    vkDestroyPipelineLayout(device->handle, info.layout, NULL);
    vkDestroyShaderModule(device->handle, stage.module, NULL);
}
