#include "cli/doctor/workload.h"

#include "cli/doctor/findings.h"
#include "cli/doctor/survey.h"
#include "common/array.h"

#include "workload_comp.spv.h"
#include "workload_frag.spv.h"
#include "workload_vert.spv.h"

#include <string.h>

#define TARGET_SIZE 64
#define TARGET_FORMAT VK_FORMAT_R8G8B8A8_UNORM

/* The simulator starts at most four waves for a dispatch. */
const struct workload_step workload_steps[] = {
    {"one group", {1, 1, 1}},    {"two groups", {2, 1, 1}},  {"first draw", {0}},
    {"three groups", {1, 3, 1}}, {"four groups", {2, 1, 2}}, {"second draw", {0}},
};
const size_t workload_step_count = ARRAY_LENGTH(workload_steps);

/* The objects last until the process ends, which also makes the layer finish its capture. */
struct workload {
    struct vulkan vk;
    VkDevice device;
    VkQueue queue;
    VkCommandBuffer commands;
    VkRenderPass pass;
    VkFramebuffer target;
    VkPipelineLayout layout;
    VkPipeline compute, graphics;
};

static bool succeeded(const char *call, VkResult result)
{
    return result == VK_SUCCESS || finding(FINDING_PROBLEM, "workload", NULL, "vk%s gave %d", call, result);
}

#define CALL(name, ...) succeeded(#name, work->vk.name(__VA_ARGS__))
#define CREATE(name, info, handle) CALL(Create##name, work->device, info, NULL, handle)

static VkPhysicalDevice find_gpu(const struct vulkan *vk, const struct traceable_gpu *gpu)
{
    for (uint32_t i = 0; i < vk->gpu_count; i++) {
        VkPhysicalDeviceIDProperties id = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES};
        VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &id};
        vk->GetPhysicalDeviceProperties2(vk->gpus[i], &all);
        /* Another driver for the same GPU can give it the same id. */
        if (memcmp(id.deviceUUID, gpu->uuid, VK_UUID_SIZE) == 0 && strcmp(all.properties.deviceName, gpu->name) == 0)
            return vk->gpus[i];
    }
    return VK_NULL_HANDLE;
}

/* RADV's first queue family does graphics and compute. */
static bool create_device(struct workload *work, VkPhysicalDevice physical)
{
    VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo device = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .queueCreateInfoCount = 1,
                                 .pQueueCreateInfos = &queue};
    VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
    VkCommandBufferAllocateInfo commands = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandBufferCount = 1};
    if (!CALL(CreateDevice, physical, &device, NULL, &work->device))
        return false;
    work->vk.GetDeviceQueue(work->device, 0, 0, &work->queue);
    return CREATE(CommandPool, &pool, &commands.commandPool) &&
           CALL(AllocateCommandBuffers, work->device, &commands, &work->commands);
}

static bool create_image(struct workload *work, VkImageView *handle)
{
    VkImageCreateInfo image = {VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                               .imageType = VK_IMAGE_TYPE_2D,
                               .format = TARGET_FORMAT,
                               .extent = {TARGET_SIZE, TARGET_SIZE, 1},
                               .mipLevels = 1,
                               .arrayLayers = 1,
                               .samples = VK_SAMPLE_COUNT_1_BIT,
                               .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT};
    VkImageViewCreateInfo view = {VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                  .format = TARGET_FORMAT, .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    if (!CREATE(Image, &image, &view.image))
        return false;
    VkMemoryRequirements needs;
    work->vk.GetImageMemoryRequirements(work->device, view.image, &needs);
    VkMemoryAllocateInfo allocation = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .allocationSize = needs.size,
                                       .memoryTypeIndex = __builtin_ctz(needs.memoryTypeBits)};
    VkDeviceMemory memory;
    return CALL(AllocateMemory, work->device, &allocation, NULL, &memory) &&
           CALL(BindImageMemory, work->device, view.image, memory, 0) && CREATE(ImageView, &view, handle);
}

static bool create_target(struct workload *work)
{
    VkAttachmentDescription attachment = {.format = TARGET_FORMAT,
                                          .samples = VK_SAMPLE_COUNT_1_BIT,
                                          .loadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE,
                                          .finalLayout = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL};
    VkSubpassDescription subpass = {.colorAttachmentCount = 1,
                                    .pColorAttachments = &(VkAttachmentReference){0, attachment.finalLayout}};
    VkRenderPassCreateInfo pass = {VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, .attachmentCount = 1,
                                   .pAttachments = &attachment, .subpassCount = 1, .pSubpasses = &subpass};
    VkImageView view;
    if (!create_image(work, &view) || !CREATE(RenderPass, &pass, &work->pass))
        return false;
    VkFramebufferCreateInfo target = {VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                      .renderPass = work->pass,
                                      .attachmentCount = 1,
                                      .pAttachments = &view,
                                      .width = TARGET_SIZE,
                                      .height = TARGET_SIZE,
                                      .layers = 1};
    return CREATE(Framebuffer, &target, &work->target);
}

static bool load_stage(struct workload *work, VkShaderStageFlagBits kind, const uint32_t *spirv, size_t size_bytes,
                       VkPipelineShaderStageCreateInfo *stage)
{
    *stage = (VkPipelineShaderStageCreateInfo){VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, .stage = kind,
                                               .pName = "main"};
    VkShaderModuleCreateInfo module = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = size_bytes,
                                       .pCode = spirv};
    return CREATE(ShaderModule, &module, &stage->module);
}

static bool create_compute_pipeline(struct workload *work)
{
    VkComputePipelineCreateInfo info = {VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, .layout = work->layout};
    return load_stage(work, VK_SHADER_STAGE_COMPUTE_BIT, workload_comp, sizeof(workload_comp), &info.stage) &&
           CALL(CreateComputePipelines, work->device, VK_NULL_HANDLE, 1, &info, NULL, &work->compute);
}

static bool create_graphics_pipeline(struct workload *work)
{
    VkPipelineShaderStageCreateInfo stages[2];
    VkPipelineVertexInputStateCreateInfo input = {.sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
    VkPipelineInputAssemblyStateCreateInfo assembly = {VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
                                                       .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
    VkPipelineViewportStateCreateInfo viewport = {
        VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, .viewportCount = 1,
        .pViewports = &(VkViewport){0, 0, TARGET_SIZE, TARGET_SIZE, 0, 1}, .scissorCount = 1,
        .pScissors = &(VkRect2D){.extent = {TARGET_SIZE, TARGET_SIZE}}};
    VkPipelineRasterizationStateCreateInfo raster = {VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
                                                     .lineWidth = 1};
    VkPipelineMultisampleStateCreateInfo samples = {VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                                                    .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    VkPipelineColorBlendAttachmentState write_all = {.colorWriteMask = 0xf};
    VkPipelineColorBlendStateCreateInfo blend = {VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                                                 .attachmentCount = 1, .pAttachments = &write_all};
    VkGraphicsPipelineCreateInfo info = {VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                         .stageCount = 2,
                                         .pStages = stages,
                                         .pVertexInputState = &input,
                                         .pInputAssemblyState = &assembly,
                                         .pViewportState = &viewport,
                                         .pRasterizationState = &raster,
                                         .pMultisampleState = &samples,
                                         .pColorBlendState = &blend,
                                         .layout = work->layout,
                                         .renderPass = work->pass};
    return load_stage(work, VK_SHADER_STAGE_VERTEX_BIT, workload_vert, sizeof(workload_vert), &stages[0]) &&
           load_stage(work, VK_SHADER_STAGE_FRAGMENT_BIT, workload_frag, sizeof(workload_frag), &stages[1]) &&
           CALL(CreateGraphicsPipelines, work->device, VK_NULL_HANDLE, 1, &info, NULL, &work->graphics);
}

static void record_step(const struct workload *work, const struct workload_step *step)
{
    const struct vulkan *vk = &work->vk;
    VkDebugUtilsLabelEXT label = {VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, .pLabelName = step->label};
    VkRenderPassBeginInfo pass = {VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO, .renderPass = work->pass,
                                  .framebuffer = work->target, .renderArea.extent = {TARGET_SIZE, TARGET_SIZE}};
    VkMemoryBarrier writes = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                              .dstAccessMask = VK_ACCESS_MEMORY_WRITE_BIT};
    vk->CmdBeginDebugUtilsLabelEXT(work->commands, &label);
    if (step->groups[0]) {
        vk->CmdBindPipeline(work->commands, VK_PIPELINE_BIND_POINT_COMPUTE, work->compute);
        vk->CmdDispatch(work->commands, step->groups[0], step->groups[1], step->groups[2]);
    } else {
        vk->CmdBeginRenderPass(work->commands, &pass, VK_SUBPASS_CONTENTS_INLINE);
        vk->CmdBindPipeline(work->commands, VK_PIPELINE_BIND_POINT_GRAPHICS, work->graphics);
        vk->CmdDraw(work->commands, 3, 1, 0, 0);
        vk->CmdEndRenderPass(work->commands);
    }
    vk->CmdEndDebugUtilsLabelEXT(work->commands);
    vk->CmdPipelineBarrier(work->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 1,
                           &writes, 0, NULL, 0, NULL);
}

static bool record(struct workload *work)
{
    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    if (!CALL(BeginCommandBuffer, work->commands, &begin))
        return false;
    for (size_t i = 0; i < workload_step_count; i++)
        record_step(work, &workload_steps[i]);
    return CALL(EndCommandBuffer, work->commands);
}

static bool submit(struct workload *work)
{
    VkSubmitInfo info = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &work->commands};
    return CALL(QueueSubmit, work->queue, 1, &info, VK_NULL_HANDLE) && CALL(QueueWaitIdle, work->queue);
}

bool workload_run(void *gpu)
{
    static struct workload only;
    struct workload *work = &only;
    struct problem problem;
    if (!vulkan_open(&work->vk, &problem) || !vulkan_create_instance(&work->vk, &problem))
        return finding_from(FINDING_PROBLEM, "workload", &problem);
    VkPhysicalDevice physical = find_gpu(&work->vk, gpu);
    if (!physical)
        return finding(FINDING_PROBLEM, "workload", NULL, "the GPU is gone");
    VkPipelineLayoutCreateInfo layout = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO};
    if (!create_device(work, physical) || !create_target(work) || !CREATE(PipelineLayout, &layout, &work->layout) ||
        !create_compute_pipeline(work) || !create_graphics_pipeline(work) || !record(work))
        return false;
    return submit(work) && submit(work); /* NOLINT(misc-redundant-expression) */
}
