/* Binds of pipelines and shader objects, which give the work behind them its name. */
#include "common/text.h"
#include "layer/device.h"

#include <string.h>

static void bind_pipeline(struct device *device, struct anchoring *anchoring, VkPipelineBindPoint point,
                          VkPipeline pipeline)
{
    if (!anchoring || anchoring->is_silent)
        return;
    if (point == VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR)
        anchoring->ray_functions = ray_pipelines_functions_id(device, pipeline);
    anchoring_bind(anchoring, point, names_anchor_id(&device->names, (uint64_t)pipeline));
    anchoring_state_call(anchoring, API_BIND_PIPELINE);
}

static uint32_t name_of_shader_objects(struct device *device, struct anchoring *anchoring)
{
    struct object_name name = {""};
    for (unsigned slot = 0; slot < GRAPHICS_STAGE_SLOTS; slot++)
        if (anchoring->shader_objects[slot])
            text_list_add(name.text, sizeof(name.text), STAGE_SEPARATOR,
                          names_get(&device->names, anchoring->shader_objects[slot]).text);
    return name.text[0] ? anchoring_keep_text(anchoring, name.text, strlen(name.text) + 1) : 0;
}

static void bind_shaders(struct device *device, struct anchoring *anchoring, uint32_t count,
                         const VkShaderStageFlagBits *stages, const uint64_t *shaders)
{
    bool binds_graphics = false;
    for (uint32_t i = 0; anchoring && !anchoring->is_silent && i < count; i++) {
        uint64_t shader = shaders ? shaders[i] : 0;
        unsigned slot = ffs(stages[i]) - 1;
        if (stages[i] == VK_SHADER_STAGE_COMPUTE_BIT) {
            anchoring_bind(anchoring, VK_PIPELINE_BIND_POINT_COMPUTE, names_anchor_id(&device->names, shader));
        } else if (slot < GRAPHICS_STAGE_SLOTS) {
            anchoring->shader_objects[slot] = shader;
            binds_graphics = true;
        }
    }
    if (binds_graphics)
        anchoring_bind(anchoring, VK_PIPELINE_BIND_POINT_GRAPHICS, name_of_shader_objects(device, anchoring));
}

ANCHORED_INTERCEPT(CmdBindPipeline, (VkCommandBuffer commands, VkPipelineBindPoint point, VkPipeline pipeline),
                   (commands, point, pipeline), bind_pipeline(device, anchoring, point, pipeline), )
ANCHORED_INTERCEPT(CmdBindShadersEXT,
                   (VkCommandBuffer commands, uint32_t count, const VkShaderStageFlagBits *stages,
                    const uint64_t *shaders),
                   (commands, count, stages, shaders), bind_shaders(device, anchoring, count, stages, shaders), )
