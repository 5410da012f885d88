/* Where the functions of ray-tracing pipelines are. No register tells, but RADV's group handles hold their addresses.
 * Safe from any thread. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <vulkan/vulkan_core.h>

struct device;

struct ray_pipelines {
    pthread_mutex_t lock;
    struct ray_pipeline *table;
    _Atomic bool in_use;
};

void ray_pipelines_init(struct ray_pipelines *pipelines);
void ray_pipelines_finish(struct ray_pipelines *pipelines);

void ray_pipelines_add(struct device *device, VkPipeline handle, const VkRayTracingPipelineCreateInfoKHR *info);

/* Takes any pipeline. */
void ray_pipelines_remove(struct device *device, VkPipeline handle);

/* The id of a text that is the pipeline's array of struct ray_function, or 0. */
uint32_t ray_pipelines_functions_id(struct device *device, VkPipeline handle);
