/* sqtt-queues: the rarer kinds of queue. Exits with 77 if the GPU lacks the one that is asked for. */
#include "test_apps/check.h"
#include "test_apps/options.h"
#include "test_apps/pipelines.h"

#include <pthread.h>
#include <stdlib.h>

#define SUBMITS_EACH 20
#define THREAD_COUNT 4
#define SPARSE_BYTES 65536

/* VK_KHR_internally_synchronized_queues, which the oldest headers that we build with lack. */
#define SYNCHRONISED_QUEUE_BIT 0x4
#define SYNCHRONISED_QUEUE_FEATURES 1000504000

struct submitter {
    const struct device *device;
    VkCommandBuffer commands[SUBMITS_EACH];
    pthread_t thread;
};

static void record(struct submitter *submitter, const struct device *device, const struct fill_pipeline *fill)
{
    submitter->device = device;
    commands_allocate(device, QUEUE_MAIN, SUBMITS_EACH, submitter->commands);
    for (int i = 0; i < SUBMITS_EACH; i++) {
        commands_begin(submitter->commands[i]);
        commands_begin_label(device, submitter->commands[i], "fill");
        fill_pipeline_dispatch(fill, submitter->commands[i]);
        device->end_label(submitter->commands[i]);
        VK_CHECK(vkEndCommandBuffer, submitter->commands[i]);
    }
}

static void *submit_all(void *argument)
{
    const struct submitter *submitter = argument;
    for (int i = 0; i < SUBMITS_EACH; i++)
        commands_submit(submitter->device, QUEUE_MAIN,
                        &(struct submission){.commands = &submitter->commands[i], .command_count = 1});
    return NULL;
}

/* Several threads submit to one queue, with no lock of their own. */
static void run_shared(const struct device *device, const struct fill_pipeline *fill)
{
    struct submitter submitters[THREAD_COUNT];
    for (int i = 0; i < THREAD_COUNT; i++)
        record(&submitters[i], device, fill);
    for (int i = 0; i < THREAD_COUNT; i++)
        if (pthread_create(&submitters[i].thread, NULL, submit_all, &submitters[i]) != 0)
            fail("cannot start a thread");
    for (int i = 0; i < THREAD_COUNT; i++)
        pthread_join(submitters[i].thread, NULL);
    VK_CHECK(vkDeviceWaitIdle, device->handle);
}

/* Each submit waits for a bind on the sparse queue. */
static void run_sparse(const struct device *device, const struct fill_pipeline *fill)
{
    if (!device->queues[QUEUE_SPARSE].handle)
        exit(77);
    struct submitter submitter;
    record(&submitter, device, fill);
    struct buffer backing;
    buffer_init(&backing, device, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, NULL, SPARSE_BYTES);
    VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                               .flags = VK_BUFFER_CREATE_SPARSE_BINDING_BIT,
                               .size = SPARSE_BYTES,
                               .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT};
    VkSparseMemoryBind page = {.size = SPARSE_BYTES};
    VkSparseBufferMemoryBindInfo pages = {.bindCount = 1, .pBinds = &page};
    VK_CHECK(vkCreateBuffer, device->handle, &info, NULL, &pages.buffer);
    VkSemaphore bound = semaphore_create(device, VK_SEMAPHORE_TYPE_BINARY);
    VkBindSparseInfo bind = {.sType = VK_STRUCTURE_TYPE_BIND_SPARSE_INFO,
                             .bufferBindCount = 1,
                             .pBufferBinds = &pages,
                             .signalSemaphoreCount = 1,
                             .pSignalSemaphores = &bound};
    for (int i = 0; i < SUBMITS_EACH; i++) {
        page.memory = i % 2 ? VK_NULL_HANDLE : backing.memory;
        VK_CHECK(vkQueueBindSparse, device->queues[QUEUE_SPARSE].handle, 1, &bind, VK_NULL_HANDLE);
        struct submission submission = {.commands = &submitter.commands[i], .command_count = 1};
        semaphore_list_add(&submission.waits, bound, 0);
        commands_submit(device, QUEUE_MAIN, &submission);
        VK_CHECK(vkDeviceWaitIdle, device->handle);
    }
    vkDestroySemaphore(device->handle, bound, NULL);
    vkDestroyBuffer(device->handle, pages.buffer, NULL);
    buffer_finish(&backing, device);
}

int main(int argc, char **argv)
{
    bool sparse = false;
    options_parse((const struct app_option[]){{"sparse", .flag = &sparse}, {0}}, argc, argv);
    struct {
        VkStructureType type;
        const void *next;
        VkBool32 enabled;
    } synchronised = {SYNCHRONISED_QUEUE_FEATURES, NULL, VK_TRUE};
    struct device_needs needs = {.labels = true, .every_stage = true, .sparse_queue = sparse};
    if (!sparse) {
        needs.extension = "VK_KHR_internally_synchronized_queues";
        needs.extension_features = &synchronised;
        needs.main_queue_flags = SYNCHRONISED_QUEUE_BIT;
    }
    struct device device;
    device_init(&device, needs);
    struct fill_pipeline fill;
    fill_pipeline_init(&fill, &device, FILL_SHADER);
    (sparse ? run_sparse : run_shared)(&device, &fill);
    fill_pipeline_finish(&fill, &device);
    device_finish(&device);
    return 0;
}
