#include "test_apps/check.h"
#include "test_apps/image.h"
#include "test_apps/pipelines.h"
#include "test_apps/side_kinds.h"

#include <stdio.h>
#include <stdlib.h>

#define STAGE_COUNT 3
#define SHADER_CREATE_INFO 1000482002
#define OBJECT_TYPE_SHADER 1000482000
#define CODE_IS_SPIRV 1

struct shader_create_info {
    VkStructureType type;
    const void *next;
    VkFlags flags, stage, next_stage;
    uint32_t code_type;
    size_t code_bytes;
    const void *code;
    const char *entry_point;
    uint32_t set_layout_count;
    const void *set_layouts;
    uint32_t range_count;
    const void *ranges, *specialization;
};

typedef VkResult (*PFN_CreateShaders)(VkDevice, uint32_t, const struct shader_create_info *, const void *, uint64_t *);
typedef VkResult (*PFN_GetShaderBinaryData)(VkDevice, uint64_t, size_t *, void *);
typedef void (*PFN_CmdBindShaders)(VkCommandBuffer, uint32_t, const VkShaderStageFlagBits *, const uint64_t *);
typedef void (*PFN_DestroyShader)(VkDevice, uint64_t, const void *);

static void save_binaries(const struct device *device, const uint64_t *shaders)
{
    FILE *file = fopen("binaries", "wb");
    if (!file)
        fail("cannot write the binaries");
    for (int i = 0; i < STAGE_COUNT; i++) {
        size_t size_bytes = 0;
        VK_CHECK(NEWER_CALL(device, GetShaderBinaryData), device->handle, shaders[i], &size_bytes, NULL);
        void *binary = allocate_array(size_bytes, 1);
        VK_CHECK(NEWER_CALL(device, GetShaderBinaryData), device->handle, shaders[i], &size_bytes, binary);
        fwrite(binary, 1, size_bytes, file);
        free(binary);
    }
    fclose(file);
}

static void set_state(const struct device *device, VkCommandBuffer commands)
{
    vkCmdSetViewportWithCount(commands, 1, &(VkViewport){0, 0, WINDOW_SIDE_PIXELS, WINDOW_SIDE_PIXELS, 0, 1});
    vkCmdSetScissorWithCount(commands, 1, &WINDOW_AREA);
    vkCmdSetRasterizerDiscardEnable(commands, false);
    vkCmdSetPrimitiveTopology(commands, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST);
    vkCmdSetPrimitiveRestartEnable(commands, false);
    vkCmdSetCullMode(commands, VK_CULL_MODE_NONE);
    vkCmdSetFrontFace(commands, VK_FRONT_FACE_CLOCKWISE);
    vkCmdSetDepthTestEnable(commands, false);
    vkCmdSetDepthWriteEnable(commands, false);
    vkCmdSetDepthBiasEnable(commands, false);
    vkCmdSetStencilTestEnable(commands, false);
    DEVICE_CALL(device, vkCmdSetPolygonModeEXT)(commands, VK_POLYGON_MODE_FILL);
    DEVICE_CALL(device, vkCmdSetRasterizationSamplesEXT)(commands, VK_SAMPLE_COUNT_1_BIT);
    DEVICE_CALL(device, vkCmdSetSampleMaskEXT)(commands, VK_SAMPLE_COUNT_1_BIT, &(VkSampleMask){1});
    DEVICE_CALL(device, vkCmdSetAlphaToCoverageEnableEXT)(commands, false);
    DEVICE_CALL(device, vkCmdSetColorBlendEnableEXT)(commands, 0, 1, &(VkBool32){false});
    DEVICE_CALL(device, vkCmdSetColorWriteMaskEXT)(commands, 0, 1, &(VkColorComponentFlags){0xf});
}

void run_shader_objects(const struct device *device, VkCommandBuffer commands)
{
    const struct shader sources[STAGE_COUNT] = {FETCH_SHADER, SHRINK_SHADER, TINT_SHADER};
    const VkShaderStageFlagBits stages[] = {sources[0].stage, sources[1].stage, sources[2].stage,
                                            VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT,
                                            VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT};
    uint64_t shaders[MAX_STAGES] = {0};
    for (int i = 0; i < STAGE_COUNT; i++) {
        struct shader_create_info info = {
            .type = SHADER_CREATE_INFO,
            .stage = stages[i],
            .next_stage = i + 1 < STAGE_COUNT ? stages[i + 1] : 0,
            .code_type = CODE_IS_SPIRV,
            .code_bytes = sources[i].size_bytes,
            .code = sources[i].spirv,
            .entry_point = "main",
        };
        VK_CHECK(NEWER_CALL(device, CreateShaders), device->handle, 1, &info, NULL, &shaders[i]);
    }
    device_name_object(device, OBJECT_TYPE_SHADER, shaders[0], "skin");
    device_name_object(device, OBJECT_TYPE_SHADER, shaders[2], "fur");
    save_binaries(device, shaders);
    struct image target;
    image_init(&target, device, VK_FORMAT_R8G8B8A8_UNORM, WINDOW_SIDE_PIXELS, VK_SAMPLE_COUNT_1_BIT);
    struct buffer vertices;
    buffer_init(&vertices, device, VK_BUFFER_USAGE_VERTEX_BUFFER_BIT, NULL, sizeof(float[3][4]));

    commands_begin(commands);
    image_change_layout(&target, commands, VK_IMAGE_LAYOUT_UNDEFINED, IMAGE_DRAWING_LAYOUT);
    VkRenderingAttachmentInfo colour = image_cleared_attachment(&target);
    image_begin_rendering(commands, &colour, NULL, WINDOW_SIDE_PIXELS, 0);
    NEWER_CALL(device, CmdBindShaders)(commands, MAX_STAGES, stages, shaders);
    set_state(device, commands);
    set_dynamic_vertex_input(device, commands, vertices.handle, VK_FORMAT_R32G32B32A32_SFLOAT, 0);
    vkCmdDraw(commands, 3, 1, 0, 0);
    set_dynamic_vertex_input(device, commands, vertices.handle, VK_FORMAT_R8G8B8_UNORM, 0);
    vkCmdDraw(commands, 3, 1, 0, 0);
    NEWER_CALL(device, CmdBindShaders)(commands, 1, &stages[2], &(uint64_t){0});
    vkCmdDraw(commands, 3, 1, 0, 0);
    vkCmdEndRendering(commands);
    commands_run(device, commands);

    buffer_finish(&vertices, device);
    image_finish(&target, device);
    for (int i = 0; i < STAGE_COUNT; i++)
        NEWER_CALL(device, DestroyShader)(device->handle, shaders[i], NULL);
}
