#include "test_apps/side_work.h"

#include "test_apps/check.h"

#define COPY_BYTES 4096
#define FIRST_SIDE_ROLE (QUEUE_MAIN + 1)

void side_work_init(struct side_work *work, const struct device *device)
{
    *work = (struct side_work){.device = device};
    for (int role = 0; role < QUEUE_ROLE_COUNT; role++) {
        if (!device->queues[role].handle)
            continue;
        work->timelines[role] = semaphore_create(device, VK_SEMAPHORE_TYPE_TIMELINE);
        if (role >= FIRST_SIDE_ROLE)
            commands_allocate(device, role, FRAMES_IN_FLIGHT, work->commands[role]);
    }
    fill_pipeline_init(&work->fill, device, FILL_SHADER);
    buffer_init(&work->copy_source, device, VK_BUFFER_USAGE_TRANSFER_SRC_BIT, NULL, COPY_BYTES);
    buffer_init(&work->copy_destination, device, VK_BUFFER_USAGE_TRANSFER_DST_BIT, NULL, COPY_BYTES);
}

void side_work_finish(struct side_work *work)
{
    buffer_finish(&work->copy_destination, work->device);
    buffer_finish(&work->copy_source, work->device);
    fill_pipeline_finish(&work->fill, work->device);
    for (int role = 0; role < QUEUE_ROLE_COUNT; role++)
        vkDestroySemaphore(work->device->handle, work->timelines[role], NULL);
}

void side_work_record(const struct side_work *work, uint32_t slot)
{
    const VkBufferCopy region = {.size = COPY_BYTES};
    for (int role = FIRST_SIDE_ROLE; role < QUEUE_ROLE_COUNT; role++) {
        if (!work->timelines[role])
            continue;
        VkCommandBuffer commands = work->commands[role][slot];
        commands_begin(commands);
        if (role == QUEUE_ASYNC_COMPUTE)
            fill_pipeline_dispatch(&work->fill, commands);
        else
            vkCmdCopyBuffer(commands, work->copy_source.handle, work->copy_destination.handle, 1, &region);
        VK_CHECK(vkEndCommandBuffer, commands);
    }
}

void side_work_submit(struct side_work *work, uint32_t slot, struct submission *first_graphics)
{
    work->frame_number++;
    for (int role = FIRST_SIDE_ROLE; role < QUEUE_ROLE_COUNT; role++) {
        if (!work->timelines[role])
            continue;
        struct submission submission = {.commands = &work->commands[role][slot], .command_count = 1};
        semaphore_list_add(&submission.waits, work->timelines[QUEUE_MAIN], work->frame_number - 1);
        semaphore_list_add(&submission.signals, work->timelines[role], work->frame_number);
        commands_submit(work->device, role, &submission);
        semaphore_list_add(&first_graphics->waits, work->timelines[role], work->frame_number);
    }
}

void side_work_release_next(const struct side_work *work, struct submission *last_graphics)
{
    semaphore_list_add(&last_graphics->signals, work->timelines[QUEUE_MAIN], work->frame_number);
}
