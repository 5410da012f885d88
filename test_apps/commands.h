/* Command buffers, and what orders their submission. */
#pragma once

#include "test_apps/device.h"

/* One semaphore for each queue role is the most that a submit names. */
struct semaphore_list {
    uint32_t count;
    VkSemaphore handles[QUEUE_ROLE_COUNT];
    uint64_t values[QUEUE_ROLE_COUNT];
};

struct submission {
    const VkCommandBuffer *commands;
    uint32_t command_count;
    struct semaphore_list waits, signals;
    VkFence fence;
};

/* The device frees them. */
void commands_allocate(const struct device *device, enum queue_role role, uint32_t count, VkCommandBuffer *out);

/* In a new pool, which the caller destroys. */
VkCommandBuffer commands_allocate_alone(const struct device *device, enum queue_role role, VkCommandPool *pool);

VkCommandBuffer commands_allocate_secondary(const struct device *device);
void commands_begin(VkCommandBuffer commands);
void commands_begin_label(const struct device *device, VkCommandBuffer commands, const char *name);

/* One call of vkQueueSubmit, or of vkQueueSubmit2 if the device was made for it. */
void commands_submit(const struct device *device, enum queue_role role, const struct submission *submission);

/* Ends them, submits them to the main queue and waits. */
void commands_run(const struct device *device, VkCommandBuffer commands);
void commands_run_on(const struct device *device, enum queue_role role, VkCommandBuffer commands);

/* A binary semaphore ignores `value`. */
void semaphore_list_add(struct semaphore_list *list, VkSemaphore semaphore, uint64_t value);
VkSemaphore semaphore_create(const struct device *device, VkSemaphoreType type);

VkFence fence_create(const struct device *device, VkFenceCreateFlags flags);
void fence_wait_and_reset(const struct device *device, VkFence fence);
