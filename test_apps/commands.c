#include "test_apps/commands.h"

#include "test_apps/check.h"

#include <assert.h>

void commands_allocate(const struct device *device, enum queue_role role, uint32_t count, VkCommandBuffer *out)
{
    VkCommandBufferAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandPool = device->queues[role].pool,
        .commandBufferCount = count,
    };
    VK_CHECK(vkAllocateCommandBuffers, device->handle, &info, out);
}

VkCommandBuffer commands_allocate_alone(const struct device *device, enum queue_role role, VkCommandPool *pool)
{
    VkCommandPoolCreateInfo info = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, NULL,
                                    VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT, device->queues[role].family};
    VK_CHECK(vkCreateCommandPool, device->handle, &info, NULL, pool);
    VkCommandBufferAllocateInfo one = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL, *pool,
                                       VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    VkCommandBuffer commands;
    VK_CHECK(vkAllocateCommandBuffers, device->handle, &one, &commands);
    return commands;
}

VkCommandBuffer commands_allocate_secondary(const struct device *device)
{
    VkCommandBufferAllocateInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL,
                                        device->queues[QUEUE_MAIN].pool, VK_COMMAND_BUFFER_LEVEL_SECONDARY, 1};
    VkCommandBuffer secondary;
    VK_CHECK(vkAllocateCommandBuffers, device->handle, &info, &secondary);
    return secondary;
}

void commands_begin(VkCommandBuffer commands)
{
    VkCommandBufferBeginInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    VK_CHECK(vkBeginCommandBuffer, commands, &info);
}

void commands_begin_label(const struct device *device, VkCommandBuffer commands, const char *name)
{
    VkDebugUtilsLabelEXT label = {.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, .pLabelName = name};
    device->begin_label(commands, &label);
}

static void submit1(VkQueue queue, const struct submission *submission, const struct device_needs *needs)
{
    VkPipelineStageFlags wait_stages[QUEUE_ROLE_COUNT];
    for (uint32_t i = 0; i < submission->waits.count; i++)
        wait_stages[i] = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    static const uint32_t first_device_mask = 1;
    static const VkDeviceGroupSubmitInfo one_command_buffer = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO,
        .commandBufferCount = 1,
        .pCommandBufferDeviceMasks = &first_device_mask,
    };
    VkTimelineSemaphoreSubmitInfo values = {
        .sType = VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
        .pNext = needs->device_group ? &one_command_buffer : NULL,
        .waitSemaphoreValueCount = submission->waits.count,
        .pWaitSemaphoreValues = submission->waits.values,
        .signalSemaphoreValueCount = submission->signals.count,
        .pSignalSemaphoreValues = submission->signals.values,
    };
    VkSubmitInfo info = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
        .pNext = needs->side_queues || needs->device_group ? &values : NULL,
        .waitSemaphoreCount = submission->waits.count,
        .pWaitSemaphores = submission->waits.handles,
        .pWaitDstStageMask = wait_stages,
        .commandBufferCount = submission->command_count,
        .pCommandBuffers = submission->commands,
        .signalSemaphoreCount = submission->signals.count,
        .pSignalSemaphores = submission->signals.handles,
    };
    VK_CHECK(vkQueueSubmit, queue, 1, &info, submission->fence);
}

static void describe_semaphores(const struct semaphore_list *list, VkSemaphoreSubmitInfo *out)
{
    for (uint32_t i = 0; i < list->count; i++) {
        out[i] = (VkSemaphoreSubmitInfo){
            .sType = VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO,
            .semaphore = list->handles[i],
            .value = list->values[i],
            .stageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
        };
    }
}

static void submit2(VkQueue queue, const struct submission *submission)
{
    VkSemaphoreSubmitInfo waits[QUEUE_ROLE_COUNT], signals[QUEUE_ROLE_COUNT];
    describe_semaphores(&submission->waits, waits);
    describe_semaphores(&submission->signals, signals);
    VkCommandBufferSubmitInfo commands[submission->command_count];
    for (uint32_t i = 0; i < submission->command_count; i++) {
        commands[i] = (VkCommandBufferSubmitInfo){
            .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO,
            .commandBuffer = submission->commands[i],
        };
    }
    VkSubmitInfo2 info = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO_2,
        .waitSemaphoreInfoCount = submission->waits.count,
        .pWaitSemaphoreInfos = waits,
        .commandBufferInfoCount = submission->command_count,
        .pCommandBufferInfos = commands,
        .signalSemaphoreInfoCount = submission->signals.count,
        .pSignalSemaphoreInfos = signals,
    };
    VK_CHECK(vkQueueSubmit2, queue, 1, &info, submission->fence);
}

void commands_submit(const struct device *device, enum queue_role role, const struct submission *submission)
{
    if (device->needs.submit2)
        submit2(device->queues[role].handle, submission);
    else
        submit1(device->queues[role].handle, submission, &device->needs);
}

void commands_run_on(const struct device *device, enum queue_role role, VkCommandBuffer commands)
{
    VK_CHECK(vkEndCommandBuffer, commands);
    commands_submit(device, role, &(struct submission){.commands = &commands, .command_count = 1});
    VK_CHECK(vkDeviceWaitIdle, device->handle);
}

void commands_run(const struct device *device, VkCommandBuffer commands)
{
    commands_run_on(device, QUEUE_MAIN, commands);
}

void semaphore_list_add(struct semaphore_list *list, VkSemaphore semaphore, uint64_t value)
{
    assert(list->count < QUEUE_ROLE_COUNT);
    list->handles[list->count] = semaphore;
    list->values[list->count++] = value;
}

VkSemaphore semaphore_create(const struct device *device, VkSemaphoreType type)
{
    VkSemaphoreTypeCreateInfo type_info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                           .semaphoreType = type};
    VkSemaphoreCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO,
        .pNext = type == VK_SEMAPHORE_TYPE_BINARY ? NULL : &type_info, /* Vulkan 1.0 has no such structure. */
    };
    VkSemaphore semaphore;
    VK_CHECK(vkCreateSemaphore, device->handle, &info, NULL, &semaphore);
    return semaphore;
}

VkFence fence_create(const struct device *device, VkFenceCreateFlags flags)
{
    VkFenceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO, .flags = flags};
    VkFence fence;
    VK_CHECK(vkCreateFence, device->handle, &info, NULL, &fence);
    return fence;
}

void fence_wait_and_reset(const struct device *device, VkFence fence)
{
    VK_CHECK(vkWaitForFences, device->handle, 1, &fence, VK_TRUE, UINT64_MAX);
    VK_CHECK(vkResetFences, device->handle, 1, &fence);
}
