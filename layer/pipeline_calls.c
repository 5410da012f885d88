/* The life of pipelines and shaders, as far as their names and the reuse of their memory go. */
#include "common/spirv_name.h"
#include "common/text.h"
#include "layer/device.h"

#include <string.h>

#define OBJECT_TYPE_SHADER 1000482000 /* Newer than the oldest headers that we build with. */
#define LIBRARY_SHADER_PARTS                                          \
    (VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT | \
     VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT)

static void set_name(struct device *device, uint64_t handle, const char *name)
{
    if (device->sequencer.can_anchor && handle)
        names_set(&device->names, handle, name);
}

/* Nearly every shader has this name, so it tells nothing. */
static const char *unless_main(const char *name)
{
    return name && strcmp(name, "main") != 0 ? name : "";
}

static struct object_name name_of_module(const VkShaderModuleCreateInfo *info)
{
    struct object_name name;
    spirv_name(info->pCode, info->codeSize / sizeof(uint32_t), name.text, sizeof(name.text));
    return name;
}

static void add_stage(struct device *device, struct object_name *name, const VkPipelineShaderStageCreateInfo *stage)
{
    const VkShaderModuleCreateInfo *code = find_in_chain(stage->pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
    const VkDebugUtilsObjectNameInfoEXT *given =
        find_in_chain(stage->pNext, VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT);
    struct object_name module =
        code && !stage->module ? name_of_module(code) : names_get(&device->names, (uint64_t)stage->module);
    struct object_name own = {""};
    text_list_add(own.text, sizeof(own.text), ":",
                  given && given->pObjectName ? given->pObjectName : unless_main(module.text));
    text_list_add(own.text, sizeof(own.text), ":", unless_main(stage->pName));
    text_list_add(name->text, sizeof(name->text), STAGE_SEPARATOR, own.text);
}

static void add_libraries(struct device *device, struct object_name *name, const VkPipelineLibraryCreateInfoKHR *linked)
{
    for (uint32_t i = 0; linked && i < linked->libraryCount; i++)
        text_list_add(name->text, sizeof(name->text), STAGE_SEPARATOR,
                      names_get(&device->names, (uint64_t)linked->pLibraries[i]).text);
}

static struct object_name name_of_graphics(struct device *device, const VkGraphicsPipelineCreateInfo *info)
{
    const VkPipelineLibraryCreateInfoKHR *linked =
        find_in_chain(info->pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
    const VkGraphicsPipelineLibraryCreateInfoEXT *parts =
        find_in_chain(info->pNext, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT);
    uint32_t library_count = linked ? linked->libraryCount : 0;
    /* Otherwise the stages are ignored, and may point anywhere. */
    bool has_stages = parts ? parts->flags & LIBRARY_SHADER_PARTS
                            : !library_count && !(info->flags & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR);
    struct object_name name = {""};
    add_libraries(device, &name, linked);
    for (uint32_t i = 0; has_stages && i < info->stageCount; i++)
        add_stage(device, &name, &info->pStages[i]);
    return name;
}

VKAPI_ATTR VkResult VKAPI_CALL layer_CreateShaderModule(VkDevice handle, const VkShaderModuleCreateInfo *info,
                                                        const VkAllocationCallbacks *allocator, VkShaderModule *module)
{
    struct device *device = device_from(handle);
    VkResult result = device->next.CreateShaderModule(handle, info, allocator, module);
    if (result == VK_SUCCESS && device->sequencer.can_anchor)
        set_name(device, (uint64_t)*module, unless_main(name_of_module(info).text));
    return result;
}

VKAPI_ATTR VkResult VKAPI_CALL layer_CreateGraphicsPipelines(VkDevice handle, VkPipelineCache cache, uint32_t count,
                                                             const VkGraphicsPipelineCreateInfo *infos,
                                                             const VkAllocationCallbacks *allocator,
                                                             VkPipeline *pipelines)
{
    struct device *device = device_from(handle);
    VkResult result = device->next.CreateGraphicsPipelines(handle, cache, count, infos, allocator, pipelines);
    for (uint32_t i = 0; device->sequencer.can_anchor && i < count; i++)
        if (pipelines[i])
            set_name(device, (uint64_t)pipelines[i], name_of_graphics(device, &infos[i]).text);
    return result;
}

VKAPI_ATTR VkResult VKAPI_CALL layer_CreateComputePipelines(VkDevice handle, VkPipelineCache cache, uint32_t count,
                                                            const VkComputePipelineCreateInfo *infos,
                                                            const VkAllocationCallbacks *allocator,
                                                            VkPipeline *pipelines)
{
    struct device *device = device_from(handle);
    VkResult result = device->next.CreateComputePipelines(handle, cache, count, infos, allocator, pipelines);
    for (uint32_t i = 0; device->sequencer.can_anchor && i < count; i++) {
        struct object_name name = {""};
        add_stage(device, &name, &infos[i].stage);
        set_name(device, (uint64_t)pipelines[i], name.text);
    }
    return result;
}

VKAPI_ATTR VkResult VKAPI_CALL layer_CreateRayTracingPipelinesKHR(VkDevice handle, VkDeferredOperationKHR operation,
                                                                  VkPipelineCache cache, uint32_t count,
                                                                  const VkRayTracingPipelineCreateInfoKHR *infos,
                                                                  const VkAllocationCallbacks *allocator,
                                                                  VkPipeline *pipelines)
{
    struct device *device = device_from(handle);
    VkResult result =
        device->next.CreateRayTracingPipelinesKHR(handle, operation, cache, count, infos, allocator, pipelines);
    /* RADV never defers, and the handles of a driver that did would not be there yet. */
    for (uint32_t i = 0; device->sequencer.can_anchor && result != VK_OPERATION_DEFERRED_KHR && i < count; i++) {
        if (!pipelines[i])
            continue;
        struct object_name name = {""};
        for (uint32_t stage = 0; stage < infos[i].stageCount; stage++)
            add_stage(device, &name, &infos[i].pStages[stage]);
        add_libraries(device, &name, infos[i].pLibraryInfo);
        set_name(device, (uint64_t)pipelines[i], name.text);
        ray_pipelines_add(device, pipelines[i], &infos[i]);
    }
    return result;
}

VKAPI_ATTR VkResult VKAPI_CALL layer_CreateShadersEXT(VkDevice handle, uint32_t count,
                                                      const struct shader_create_info *infos,
                                                      const VkAllocationCallbacks *allocator, uint64_t *shaders)
{
    struct device *device = device_from(handle);
    VkResult result = device->next.CreateShadersEXT(handle, count, infos, allocator, shaders);
    for (uint32_t i = 0; device->sequencer.can_anchor && i < count; i++) {
        VkShaderModuleCreateInfo code = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, NULL, 0, infos[i].code_bytes,
                                         infos[i].code};
        struct object_name name = {""};
        if (infos[i].is_spirv)
            add_stage(device, &name, &(VkPipelineShaderStageCreateInfo){.pNext = &code, .pName = infos[i].entry_point});
        set_name(device, shaders[i], name.text);
    }
    return result;
}

VKAPI_ATTR void VKAPI_CALL layer_DestroyShaderModule(VkDevice handle, VkShaderModule module,
                                                     const VkAllocationCallbacks *allocator)
{
    struct device *device = device_from(handle);
    set_name(device, (uint64_t)module, NULL);
    device->next.DestroyShaderModule(handle, module, allocator);
}

VKAPI_ATTR void VKAPI_CALL layer_DestroyPipeline(VkDevice handle, VkPipeline pipeline,
                                                 const VkAllocationCallbacks *allocator)
{
    struct device *device = device_from(handle);
    device->tracer.shader_releases++;
    set_name(device, (uint64_t)pipeline, NULL);
    ray_pipelines_remove(device, pipeline);
    device->next.DestroyPipeline(handle, pipeline, allocator);
}

VKAPI_ATTR void VKAPI_CALL layer_DestroyShaderEXT(VkDevice handle, uint64_t shader,
                                                  const VkAllocationCallbacks *allocator)
{
    struct device *device = device_from(handle);
    device->tracer.shader_releases++;
    set_name(device, shader, NULL);
    device->next.DestroyShaderEXT(handle, shader, allocator);
}

VKAPI_ATTR VkResult VKAPI_CALL layer_SetDebugUtilsObjectNameEXT(VkDevice handle,
                                                                const VkDebugUtilsObjectNameInfoEXT *info)
{
    struct device *device = device_from(handle);
    if (info->objectType == VK_OBJECT_TYPE_PIPELINE || info->objectType == VK_OBJECT_TYPE_SHADER_MODULE ||
        info->objectType == OBJECT_TYPE_SHADER)
        set_name(device, info->objectHandle, info->pObjectName);
    return device->next.SetDebugUtilsObjectNameEXT ? device->next.SetDebugUtilsObjectNameEXT(handle, info) : VK_SUCCESS;
}

/* The loader can have stand-ins for the calls that name and tag, with nothing behind them. */
static bool has_debug_marker_below(const struct device *device)
{
    return device->next.CmdDebugMarkerBeginEXT != NULL;
}

VKAPI_ATTR VkResult VKAPI_CALL layer_DebugMarkerSetObjectNameEXT(VkDevice handle,
                                                                 const VkDebugMarkerObjectNameInfoEXT *info)
{
    struct device *device = device_from(handle);
    if (info->objectType == VK_DEBUG_REPORT_OBJECT_TYPE_PIPELINE_EXT ||
        info->objectType == VK_DEBUG_REPORT_OBJECT_TYPE_SHADER_MODULE_EXT)
        set_name(device, info->object, info->pObjectName);
    return has_debug_marker_below(device) && device->next.DebugMarkerSetObjectNameEXT
               ? device->next.DebugMarkerSetObjectNameEXT(handle, info)
               : VK_SUCCESS;
}

VKAPI_ATTR VkResult VKAPI_CALL layer_DebugMarkerSetObjectTagEXT(VkDevice handle,
                                                                const VkDebugMarkerObjectTagInfoEXT *info)
{
    const struct device *device = device_from(handle);
    return has_debug_marker_below(device) && device->next.DebugMarkerSetObjectTagEXT
               ? device->next.DebugMarkerSetObjectTagEXT(handle, info)
               : VK_SUCCESS;
}
