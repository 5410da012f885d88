/* sqtt-compute: submits dispatches and never presents. */
#include "test_apps/check.h"
#include "test_apps/options.h"
#include "test_apps/pipelines.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct work {
    uint32_t submits;
    bool device_group;
    uint32_t lock_before; /* Takes the profiling lock before this submit. */
    bool no_wait;         /* Exits straight after the last submit. */
};

static void *run_device(void *argument)
{
    const struct work *work = argument;
    struct device device;
    VkPhysicalDevicePerformanceQueryFeaturesKHR queries = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_QUERY_FEATURES_KHR,
        .performanceCounterQueryPools = true,
    };
    device_init(&device, (struct device_needs){
                             .compute_only = true,
                             .device_group = work->device_group,
                             .submit2 = work->lock_before,
                             .extension = work->lock_before ? VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME : NULL,
                             .extension_features = &queries,
                         });
    struct fill_pipeline fill;
    fill_pipeline_init(&fill, &device, FILL_SHADER);
    VkCommandBuffer commands;
    commands_allocate(&device, QUEUE_MAIN, 1, &commands);
    VkFence done = fence_create(&device, 0);

    for (uint32_t i = 0; i < work->submits; i++) {
        VkAcquireProfilingLockInfoKHR lock = {.sType = VK_STRUCTURE_TYPE_ACQUIRE_PROFILING_LOCK_INFO_KHR};
        if (i + 1 == work->lock_before)
            check_result("vkAcquireProfilingLockKHR",
                         DEVICE_CALL(&device, vkAcquireProfilingLockKHR)(device.handle, &lock));
        commands_begin(commands);
        fill_pipeline_dispatch(&fill, commands);
        VK_CHECK(vkEndCommandBuffer, commands);
        commands_submit(&device, QUEUE_MAIN,
                        &(struct submission){.commands = &commands, .command_count = 1, .fence = done});
        if (work->no_wait && i + 1 == work->submits)
            exit(0);
        fence_wait_and_reset(&device, done);
    }

    vkDestroyFence(device.handle, done, NULL);
    fill_pipeline_finish(&fill, &device);
    device_finish(&device);
    return NULL;
}

/* The first submit, of three dispatches, waits for a value that comes only after the second, of one on another queue.
 */
static void run_held_back(void)
{
    struct device device;
    device_init(&device, (struct device_needs){.side_queues = true});
    if (!device.queues[QUEUE_ASYNC_COMPUTE].handle)
        fail("the GPU has no compute queue");
    struct fill_pipeline fill;
    fill_pipeline_init(&fill, &device, FILL_SHADER);
    VkSemaphore gate = semaphore_create(&device, VK_SEMAPHORE_TYPE_TIMELINE);
    for (enum queue_role role = QUEUE_MAIN; role <= QUEUE_ASYNC_COMPUTE; role++) {
        VkCommandBuffer commands;
        commands_allocate(&device, role, 1, &commands);
        commands_begin(commands);
        for (int i = 0; i < (role == QUEUE_MAIN ? 3 : 1); i++)
            fill_pipeline_dispatch(&fill, commands);
        VK_CHECK(vkEndCommandBuffer, commands);
        struct submission submission = {.commands = &commands, .command_count = 1};
        if (role == QUEUE_MAIN)
            semaphore_list_add(&submission.waits, gate, 1);
        commands_submit(&device, role, &submission);
    }
    VK_CHECK(vkSignalSemaphore, device.handle,
             &(VkSemaphoreSignalInfo){VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, NULL, gate, 1});
    VK_CHECK(vkDeviceWaitIdle, device.handle);
    vkDestroySemaphore(device.handle, gate, NULL);
    fill_pipeline_finish(&fill, &device);
    device_finish(&device);
}

int main(int argc, char **argv)
{
    struct work work = {.submits = 10};
    uint32_t threads = 1;
    bool held_back = false;
    const struct app_option options[] = {
        {"submits", "N", .number = &work.submits},
        {"device-group", .flag = &work.device_group},
        {"lock-before", "SUBMIT", .number = &work.lock_before},
        {"held-back", .flag = &held_back},
        {"no-wait", .flag = &work.no_wait},
        {"threads", "N", .number = &threads, .minimum = 1},
        {0},
    };
    options_parse(options, argc, argv);
    if (held_back) {
        run_held_back();
        return 0;
    }

    uint32_t other_count = threads - 1;
    pthread_t *others = allocate_array(other_count, sizeof(*others));
    for (uint32_t i = 0; i < other_count; i++) {
        int error = pthread_create(&others[i], NULL, run_device, &work);
        if (error)
            fail("pthread_create failed: %s", strerror(error));
    }
    run_device(&work);
    for (uint32_t i = 0; i < other_count; i++)
        pthread_join(others[i], NULL);
    free(others);
    printf("submits %u\n", work.submits);
    return 0;
}
