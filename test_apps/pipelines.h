/* The programs' shaders, ready to bind. */
#pragma once

#include "test_apps/buffer.h"
#include "test_apps/swapchain.h"

#define MAX_STAGES 5

struct shader {
    VkShaderStageFlagBits stage;
    const uint32_t *spirv;
    size_t size_bytes;
};

/* For a file that has included the shader's generated header. */
#define SHADER(stage, name)                                         \
    {                                                               \
        VK_SHADER_STAGE_##stage, name##_spirv, sizeof(name##_spirv) \
    }
extern const struct shader TRIANGLE_SHADER, TINT_SHADER, FILL_SHADER, FETCH_SHADER, SHRINK_SHADER;

/* The caller destroys the stage's module. */
VkPipelineShaderStageCreateInfo pipeline_load_stage(const struct device *device, struct shader shader);

/* It also has one push constant for the vertex stage. */
VkPipelineLayout pipeline_create_layout(const struct device *device, const VkDescriptorSetLayout *optional_set);

/* One attribute. Each format takes another prolog. With no divisor it is for each vertex. */
void set_dynamic_vertex_input(const struct device *device, VkCommandBuffer commands, VkBuffer vertices, VkFormat format,
                              uint32_t instance_divisor);

enum pipeline_form {
    PIPELINE_WHOLE,
    PIPELINE_WITH_DYNAMIC_INPUT,
    PIPELINE_FROM_LIBRARIES, /* Four of them, linked without optimisation. The pixel shader must come last. */
};

/* Unused shaders are zeroed. Each `variant` gives TINT_SHADER other code. */
VkPipeline graphics_pipeline_create(const struct swapchain *swapchain, VkPipelineLayout layout,
                                    const struct shader shaders[MAX_STAGES], uint32_t variant, enum pipeline_form form);

/* Each draws one triangle from three vertices and no vertex buffer. No two have the same pixel code. */
struct triangle_pipelines {
    VkPipelineLayout layout;
    uint32_t count;
    VkPipeline *handles;
};

void triangle_pipelines_init(struct triangle_pipelines *pipelines, const struct swapchain *swapchain, uint32_t count);
void triangle_pipelines_finish(struct triangle_pipelines *pipelines, const struct device *device);

/* A compute pipeline and the buffer that it fills. */
struct fill_pipeline {
    struct buffer output;
    VkDescriptorSetLayout set_layout;
    VkDescriptorPool pool;
    VkDescriptorSet set;
    VkPipelineLayout layout;
    VkPipeline handle;
};

void fill_pipeline_init(struct fill_pipeline *fill, const struct device *device, struct shader shader);
void fill_pipeline_finish(struct fill_pipeline *fill, const struct device *device);

/* Binds the pipeline and dispatches 3x2x1 groups of 64 threads. */
void fill_pipeline_dispatch(const struct fill_pipeline *fill, VkCommandBuffer commands);
