/* Kinds of work with many objects of their own. Each records `commands`, runs them, waits, and destroys what it made.
 */
#pragma once

#include "test_apps/device.h"

/* The oldest headers that we build with lack two of these extensions. */
struct newer_features {
    VkStructureType type;
    const void *next;
    VkBool32 enabled[2];
};
#define SHADER_OBJECT_FEATURES ((struct newer_features){1000482000, NULL, {VK_TRUE}})
#define GENERATED_COMMANDS_FEATURES ((struct newer_features){1000572000, NULL, {VK_TRUE}})

/* A draw with unlinked vertex, geometry and pixel shaders, one with another prolog, and one with no pixel shader. The
 * driver's binaries go to the file "binaries". */
void run_shader_objects(const struct device *device, VkCommandBuffer commands);

/* 5 by 3 by 1 rays from a pipeline with five kinds of stage, three of them in a library; the same from a pipeline with
 * one stage; and a dispatch. */
void run_rays(const struct device *device, VkCommandBuffer commands);
void finish_rays(const struct device *device); /* It alone keeps its pipelines. */

/* Builds an acceleration structure, and copies it in each of the three ways. */
void run_structures(const struct device *device, VkCommandBuffer commands);

/* A dispatch, generated commands whose count is zero, and a dispatch. */
void run_generated_commands(const struct device *device, VkCommandBuffer commands);

/* The same on the compute queue, which cannot skip them. */
void run_generated_compute_commands(const struct device *device, VkCommandBuffer commands);
