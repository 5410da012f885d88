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
    bool no_wait; /* Exits straight after the last submit. */
};

static void *run_device(void *argument)
{
    const struct work *work = argument;
    struct device device;
    device_init(&device, (struct device_needs){.compute_only = true, .device_group = work->device_group});
    struct fill_pipeline fill;
    fill_pipeline_init(&fill, &device, FILL_SHADER);
    VkCommandBuffer commands;
    commands_allocate(&device, QUEUE_MAIN, 1, &commands);
    VkFence done = fence_create(&device, 0);

    for (uint32_t i = 0; i < work->submits; i++) {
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

int main(int argc, char **argv)
{
    struct work work = {.submits = 10};
    uint32_t threads = 1;
    const struct app_option options[] = {
        {"submits", "N", .number = &work.submits},
        {"device-group", .flag = &work.device_group},
        {"no-wait", .flag = &work.no_wait},
        {"threads", "N", .number = &threads, .minimum = 1},
        {0},
    };
    options_parse(options, argc, argv);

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
