#include "test_apps/pipelines.h"

#include "test_apps/check.h"

#include <stdlib.h>

#include "fetch_vert.spv.h"
#include "fill_comp.spv.h"
#include "shrink_geom.spv.h"
#include "tint_frag.spv.h"
#include "triangle_vert.spv.h"

#define FILL_GROUPS_X 3
#define FILL_GROUPS_Y 2
#define FILL_GROUP_THREADS 64 /* As in shaders/fill.comp. */

const struct shader TRIANGLE_SHADER = SHADER(VERTEX_BIT, triangle_vert), TINT_SHADER = SHADER(FRAGMENT_BIT, tint_frag),
                    FILL_SHADER = SHADER(COMPUTE_BIT, fill_comp), FETCH_SHADER = SHADER(VERTEX_BIT, fetch_vert),
                    SHRINK_SHADER = SHADER(GEOMETRY_BIT, shrink_geom);

VkPipelineShaderStageCreateInfo pipeline_load_stage(const struct device *device, struct shader shader)
{
    VkShaderModuleCreateInfo module = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
        .codeSize = shader.size_bytes,
        .pCode = shader.spirv,
    };
    VkPipelineShaderStageCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
        .stage = shader.stage,
        .pName = "main",
    };
    VK_CHECK(vkCreateShaderModule, device->handle, &module, NULL, &info.module);
    return info;
}

VkPipelineLayout pipeline_create_layout(const struct device *device, const VkDescriptorSetLayout *optional_set)
{
    VkPipelineLayoutCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .setLayoutCount = optional_set != NULL,
        .pSetLayouts = optional_set,
        .pushConstantRangeCount = 1,
        .pPushConstantRanges = &(VkPushConstantRange){VK_SHADER_STAGE_VERTEX_BIT, 0, sizeof(uint32_t)},
    };
    VkPipelineLayout layout;
    VK_CHECK(vkCreatePipelineLayout, device->handle, &info, NULL, &layout);
    return layout;
}

void set_dynamic_vertex_input(const struct device *device, VkCommandBuffer commands, VkBuffer vertices, VkFormat format,
                              uint32_t instance_divisor)
{
    VkVertexInputBindingDescription2EXT binding = {
        .sType = VK_STRUCTURE_TYPE_VERTEX_INPUT_BINDING_DESCRIPTION_2_EXT,
        .stride = 16,
        .inputRate = instance_divisor ? VK_VERTEX_INPUT_RATE_INSTANCE : VK_VERTEX_INPUT_RATE_VERTEX,
        .divisor = instance_divisor ? instance_divisor : 1,
    };
    VkVertexInputAttributeDescription2EXT position = {
        .sType = VK_STRUCTURE_TYPE_VERTEX_INPUT_ATTRIBUTE_DESCRIPTION_2_EXT, .format = format};
    DEVICE_CALL(device, vkCmdSetVertexInputEXT)(commands, 1, &binding, 1, &position);
    vkCmdBindVertexBuffers(commands, 0, 1, &vertices, &(VkDeviceSize){0});
}

static VkPipeline create_whole(const struct device *device, const VkGraphicsPipelineCreateInfo *info)
{
    VkPipeline pipeline;
    VK_CHECK(vkCreateGraphicsPipelines, device->handle, VK_NULL_HANDLE, 1, info, NULL, &pipeline);
    return pipeline;
}

static VkPipeline link_libraries(const struct device *device, const VkGraphicsPipelineCreateInfo *whole)
{
    VkPipeline libraries[4];
    for (int i = 0; i < 4; i++) {
        VkGraphicsPipelineLibraryCreateInfoEXT part = {VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT,
                                                       NULL, 1u << i};
        bool is_pixel = part.flags == VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT;
        bool is_geometry = part.flags == VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT;
        VkGraphicsPipelineCreateInfo info = *whole;
        info.pNext = &part;
        info.flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
        info.stageCount = is_geometry ? whole->stageCount - 1 : is_pixel;
        info.pStages += is_pixel ? whole->stageCount - 1 : 0;
        libraries[i] = create_whole(device, &info);
    }
    VkPipelineLibraryCreateInfoKHR parts = {VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR, NULL, 4, libraries};
    VkPipeline linked = create_whole(
        device, &(VkGraphicsPipelineCreateInfo){.sType = whole->sType, .pNext = &parts, .layout = whole->layout});
    for (int i = 0; i < 4; i++)
        vkDestroyPipeline(device->handle, libraries[i], NULL);
    return linked;
}

VkPipeline graphics_pipeline_create(const struct swapchain *swapchain, VkPipelineLayout layout,
                                    const struct shader shaders[MAX_STAGES], uint32_t variant, enum pipeline_form form)
{
    VkSpecializationMapEntry entry = {.size = sizeof(variant)};
    VkSpecializationInfo specialization = {1, &entry, sizeof(variant), &variant};
    VkPipelineShaderStageCreateInfo stages[MAX_STAGES];
    VkShaderStageFlags present = 0;
    uint32_t count = 0;
    for (; count < MAX_STAGES && shaders[count].spirv; count++) {
        stages[count] = pipeline_load_stage(swapchain->device, shaders[count]);
        stages[count].pSpecializationInfo = shaders[count].spirv == TINT_SHADER.spirv ? &specialization : NULL;
        present |= shaders[count].stage;
    }
    bool patches = present & VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT;
    VkPipelineTessellationStateCreateInfo tessellation = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_STATE_CREATE_INFO,
        .patchControlPoints = 3,
    };
    VkPipelineVertexInputStateCreateInfo input = {.sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
    VkPipelineInputAssemblyStateCreateInfo assembly = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology = patches ? VK_PRIMITIVE_TOPOLOGY_PATCH_LIST : VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST,
    };
    VkPipelineViewportStateCreateInfo viewport = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
        .viewportCount = 1,
        .pViewports = &(VkViewport){.width = WINDOW_SIDE_PIXELS, .height = WINDOW_SIDE_PIXELS, .maxDepth = 1},
        .scissorCount = 1,
        .pScissors = &WINDOW_AREA,
    };
    VkPipelineRasterizationStateCreateInfo rasterization = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
        .lineWidth = 1,
    };
    VkPipelineMultisampleStateCreateInfo multisample = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
        .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT,
    };
    VkPipelineColorBlendAttachmentState no_blending = {
        .colorWriteMask =
            VK_COLOR_COMPONENT_R_BIT | VK_COLOR_COMPONENT_G_BIT | VK_COLOR_COMPONENT_B_BIT | VK_COLOR_COMPONENT_A_BIT,
    };
    VkPipelineColorBlendStateCreateInfo blend = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
        .attachmentCount = 1,
        .pAttachments = &no_blending,
    };
    VkPipelineRenderingCreateInfo rendering = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
        .colorAttachmentCount = 1,
        .pColorAttachmentFormats = &swapchain->format,
    };
    VkPipelineDynamicStateCreateInfo dynamic = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
        .dynamicStateCount = form == PIPELINE_WITH_DYNAMIC_INPUT,
        .pDynamicStates = &(VkDynamicState){VK_DYNAMIC_STATE_VERTEX_INPUT_EXT},
    };
    VkGraphicsPipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        .pNext = swapchain->device->needs.dynamic_rendering ? &rendering : NULL,
        .stageCount = count,
        .pStages = stages,
        .pVertexInputState = &input,
        .pInputAssemblyState = &assembly,
        .pTessellationState = &tessellation,
        .pViewportState = &viewport,
        .pRasterizationState = &rasterization,
        .pMultisampleState = &multisample,
        .pColorBlendState = &blend,
        .pDynamicState = &dynamic,
        .layout = layout,
        .renderPass = swapchain->clearing_pass,
    };
    VkPipeline pipeline = (form == PIPELINE_FROM_LIBRARIES ? link_libraries : create_whole)(swapchain->device, &info);
    while (count--)
        vkDestroyShaderModule(swapchain->device->handle, stages[count].module, NULL);
    return pipeline;
}

void triangle_pipelines_init(struct triangle_pipelines *pipelines, const struct swapchain *swapchain, uint32_t count)
{
    const struct device *device = swapchain->device;
    pipelines->layout = pipeline_create_layout(device, NULL);
    pipelines->count = count;
    pipelines->handles = allocate_array(count, sizeof(VkPipeline));

    const struct shader shaders[MAX_STAGES] = {TRIANGLE_SHADER, TINT_SHADER};
    for (uint32_t variant = 0; variant < count; variant++)
        pipelines->handles[variant] =
            graphics_pipeline_create(swapchain, pipelines->layout, shaders, variant, PIPELINE_WHOLE);
}

void triangle_pipelines_finish(struct triangle_pipelines *pipelines, const struct device *device)
{
    for (uint32_t i = 0; i < pipelines->count; i++)
        vkDestroyPipeline(device->handle, pipelines->handles[i], NULL);
    free(pipelines->handles);
    vkDestroyPipelineLayout(device->handle, pipelines->layout, NULL);
}

static void create_output_descriptor(struct fill_pipeline *fill, const struct device *device)
{
    const VkDescriptorType type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    VkDescriptorSetLayoutCreateInfo layout = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = 1,
        .pBindings = &(VkDescriptorSetLayoutBinding){0, type, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL},
    };
    VK_CHECK(vkCreateDescriptorSetLayout, device->handle, &layout, NULL, &fill->set_layout);
    VkDescriptorPoolCreateInfo pool = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
        .maxSets = 1,
        .poolSizeCount = 1,
        .pPoolSizes = &(VkDescriptorPoolSize){type, 1},
    };
    VK_CHECK(vkCreateDescriptorPool, device->handle, &pool, NULL, &fill->pool);
    VkDescriptorSetAllocateInfo set = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
        .descriptorPool = fill->pool,
        .descriptorSetCount = 1,
        .pSetLayouts = &fill->set_layout,
    };
    VK_CHECK(vkAllocateDescriptorSets, device->handle, &set, &fill->set);
    VkWriteDescriptorSet write = {
        .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
        .dstSet = fill->set,
        .descriptorCount = 1,
        .descriptorType = type,
        .pBufferInfo = &(VkDescriptorBufferInfo){fill->output.handle, 0, VK_WHOLE_SIZE},
    };
    vkUpdateDescriptorSets(device->handle, 1, &write, 0, NULL);
}

void fill_pipeline_init(struct fill_pipeline *fill, const struct device *device, struct shader shader)
{
    size_t output_bytes = sizeof(uint32_t) * FILL_GROUPS_X * FILL_GROUPS_Y * FILL_GROUP_THREADS;
    buffer_init(&fill->output, device, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, NULL, output_bytes);
    create_output_descriptor(fill, device);
    fill->layout = pipeline_create_layout(device, &fill->set_layout);

    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = pipeline_load_stage(device, shader),
        .layout = fill->layout,
    };
    VK_CHECK(vkCreateComputePipelines, device->handle, VK_NULL_HANDLE, 1, &info, NULL, &fill->handle);
    vkDestroyShaderModule(device->handle, info.stage.module, NULL);
}

void fill_pipeline_finish(struct fill_pipeline *fill, const struct device *device)
{
    vkDestroyPipeline(device->handle, fill->handle, NULL);
    vkDestroyPipelineLayout(device->handle, fill->layout, NULL);
    vkDestroyDescriptorPool(device->handle, fill->pool, NULL);
    vkDestroyDescriptorSetLayout(device->handle, fill->set_layout, NULL);
    buffer_finish(&fill->output, device);
}

void fill_pipeline_dispatch(const struct fill_pipeline *fill, VkCommandBuffer commands)
{
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, fill->handle);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, fill->layout, 0, 1, &fill->set, 0, NULL);
    vkCmdDispatch(commands, FILL_GROUPS_X, FILL_GROUPS_Y, 1);
}
