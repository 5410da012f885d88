#include "layer/ray_pipelines.h"

#include "common/hash.h"
#include "layer/device.h"

#define HANDLE_WORDS 4
#define FUNCTIONS_IN_HANDLE 2 /* RADV 26.1's second word is that of the any-hit and intersection shaders together. */

struct ray_group {
    struct ray_function functions[FUNCTIONS_IN_HANDLE];
};

struct ray_pipeline {
    VkPipeline handle;
    ARRAY(struct ray_group) groups; /* Its own, then those of its libraries. */
    uint32_t stage_count;
    uint32_t functions_id;
    UT_hash_handle hh;
};

static struct ray_pipeline *find(const struct ray_pipelines *pipelines, VkPipeline handle)
{
    struct ray_pipeline *pipeline;
    HASH_FIND(hh, pipelines->table, &handle, sizeof(VkPipeline), pipeline);
    return pipeline;
}

void ray_pipelines_init(struct ray_pipelines *pipelines)
{
    *pipelines = (struct ray_pipelines){.lock = PTHREAD_MUTEX_INITIALIZER};
}

void ray_pipelines_finish(struct ray_pipelines *pipelines)
{
    for (struct ray_pipeline *pipeline = pipelines->table; pipeline; pipeline = pipeline->hh.next)
        free(pipeline->groups.items);
    HASH_FREE_ALL(pipelines->table);
}

static struct ray_function function_of(const VkRayTracingPipelineCreateInfoKHR *info, uint32_t stage_index)
{
    static const VkShaderStageFlagBits stages[RAY_FUNCTION_KIND_COUNT] = {
        [RAY_FUNCTION_GENERATION] = VK_SHADER_STAGE_RAYGEN_BIT_KHR,
        [RAY_FUNCTION_MISS] = VK_SHADER_STAGE_MISS_BIT_KHR,
        [RAY_FUNCTION_CLOSEST_HIT] = VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR,
        [RAY_FUNCTION_ANY_HIT] = VK_SHADER_STAGE_ANY_HIT_BIT_KHR,
        [RAY_FUNCTION_INTERSECTION] = VK_SHADER_STAGE_INTERSECTION_BIT_KHR,
        [RAY_FUNCTION_CALLABLE] = VK_SHADER_STAGE_CALLABLE_BIT_KHR,
    };
    for (unsigned kind = 0; stage_index < info->stageCount && kind < RAY_FUNCTION_KIND_COUNT; kind++)
        if (info->pStages[stage_index].stage == stages[kind])
            return (struct ray_function){.kind = kind, .stage_index = stage_index};
    return (struct ray_function){0};
}

static struct ray_group group_of(const VkRayTracingPipelineCreateInfoKHR *info, uint32_t index)
{
    const VkRayTracingShaderGroupCreateInfoKHR *group = &info->pGroups[index];
    if (group->type == VK_RAY_TRACING_SHADER_GROUP_TYPE_GENERAL_KHR)
        return (struct ray_group){{function_of(info, group->generalShader)}};
    bool is_procedural = group->type == VK_RAY_TRACING_SHADER_GROUP_TYPE_PROCEDURAL_HIT_GROUP_KHR;
    return (struct ray_group){{function_of(info, group->closestHitShader),
                               function_of(info, is_procedural ? group->intersectionShader : group->anyHitShader)}};
}

static bool list_groups(const struct ray_pipelines *pipelines, struct ray_pipeline *pipeline,
                        const VkRayTracingPipelineCreateInfoKHR *info)
{
    pipeline->stage_count = info->stageCount;
    for (uint32_t i = 0; i < info->groupCount; i++)
        if (!ARRAY_PUSH(&pipeline->groups, group_of(info, i)))
            return false;
    for (uint32_t i = 0; info->pLibraryInfo && i < info->pLibraryInfo->libraryCount; i++) {
        const struct ray_pipeline *library = find(pipelines, info->pLibraryInfo->pLibraries[i]);
        if (!library || !ARRAY_RESERVE(&pipeline->groups, library->groups.count))
            return false;
        ARRAY_FOR_EACH (group, &library->groups) {
            struct ray_group *added = &pipeline->groups.items[pipeline->groups.count++];
            *added = *group;
            for (unsigned word = 0; word < FUNCTIONS_IN_HANDLE; word++)
                added->functions[word].stage_index += pipeline->stage_count;
        }
        pipeline->stage_count += library->stage_count;
    }
    return true;
}

void ray_pipelines_add(struct device *device, VkPipeline handle, const VkRayTracingPipelineCreateInfoKHR *info)
{
    struct ray_pipelines *pipelines = &device->ray_pipelines;
    struct ray_pipeline *pipeline;
    pipelines->in_use = true;
    pthread_mutex_lock(&pipelines->lock);
    HASH_ADD_NEW(pipelines->table, handle, handle, pipeline);
    bool is_whole = !pipeline || list_groups(pipelines, pipeline, info);
    pthread_mutex_unlock(&pipelines->lock);
    /* The summary lists a pipeline that is unknown here as without code. */
    if (!is_whole)
        ray_pipelines_remove(device, handle);
}

void ray_pipelines_remove(struct device *device, VkPipeline handle)
{
    struct ray_pipelines *pipelines = &device->ray_pipelines;
    if (!pipelines->in_use)
        return;
    pthread_mutex_lock(&pipelines->lock);
    struct ray_pipeline *pipeline = find(pipelines, handle);
    if (pipeline) {
        anchor_texts_remove(&device->tracer.texts, pipeline->functions_id);
        HASH_DEL(pipelines->table, pipeline);
        free(pipeline->groups.items);
        free(pipeline);
    }
    pthread_mutex_unlock(&pipelines->lock);
}

static VkShaderGroupShaderKHR member_of_group(enum ray_function_kind kind)
{
    return kind == RAY_FUNCTION_CLOSEST_HIT    ? VK_SHADER_GROUP_SHADER_CLOSEST_HIT_KHR
           : kind == RAY_FUNCTION_ANY_HIT      ? VK_SHADER_GROUP_SHADER_ANY_HIT_KHR
           : kind == RAY_FUNCTION_INTERSECTION ? VK_SHADER_GROUP_SHADER_INTERSECTION_KHR
                                               : VK_SHADER_GROUP_SHADER_GENERAL_KHR;
}

static bool locate_functions(const struct device *device, struct ray_pipeline *pipeline)
{
    for (uint32_t i = 0; i < pipeline->groups.count; i++) {
        uint64_t handle[HANDLE_WORDS];
        if (device->next.GetRayTracingShaderGroupHandlesKHR(device->handle, pipeline->handle, i, 1, sizeof(handle),
                                                            handle) != VK_SUCCESS)
            return false;
        for (unsigned word = 0; word < FUNCTIONS_IN_HANDLE; word++) {
            struct ray_function *function = &pipeline->groups.items[i].functions[word];
            if (function->kind == RAY_FUNCTION_NONE)
                continue;
            function->address = handle[word];
            function->stack_bytes = device->next.GetRayTracingShaderGroupStackSizeKHR(
                device->handle, pipeline->handle, i, member_of_group(function->kind));
        }
    }
    return true;
}

/* Not at creation, which the driver may defer, and which should cost nothing more. */
uint32_t ray_pipelines_functions_id(struct device *device, VkPipeline handle)
{
    pthread_mutex_lock(&device->ray_pipelines.lock);
    struct ray_pipeline *pipeline = find(&device->ray_pipelines, handle);
    if (pipeline && !pipeline->functions_id && locate_functions(device, pipeline))
        pipeline->functions_id = anchor_texts_put(&device->tracer.texts, 0, (const char *)pipeline->groups.items,
                                                  pipeline->groups.count * sizeof(struct ray_group));
    uint32_t id = pipeline ? pipeline->functions_id : 0;
    pthread_mutex_unlock(&device->ray_pipelines.lock);
    return id;
}
