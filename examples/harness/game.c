/* Stands in for a game: each frame has a labelled pass, whose cost is chosen when it is built. */
#include "test_apps/buffer.h"
#include "test_apps/commands.h"

#ifndef SHADOW_PASSES
#define SHADOW_PASSES 1
#endif

#define SHADOW_MAP_BYTES (8 << 20)
#define FRAMES 25

static void record_shadows(const struct device *device, VkCommandBuffer commands, VkBuffer shadow_map)
{
    VkMemoryBarrier writes = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                              .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT};
    commands_begin_label(device, commands, "Shadows");
    for (uint32_t pass = 0; pass < SHADOW_PASSES; pass++) {
        vkCmdFillBuffer(commands, shadow_map, 0, SHADOW_MAP_BYTES, pass);
        vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 1, &writes, 0,
                             NULL, 0, NULL);
    }
    device->end_label(commands);
}

/* A game with a window needs none of this: its presents end its frames. */
static void mark_frame(const struct device *device, const char *name)
{
    VkDebugUtilsLabelEXT label = {VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, .pLabelName = name};
    DEVICE_CALL(device, vkQueueInsertDebugUtilsLabelEXT)(device->queues[QUEUE_MAIN].handle, &label);
}

int main(void)
{
    struct device device;
    device_init(&device, (struct device_needs){.labels = true});
    struct buffer shadow_map;
    buffer_init(&shadow_map, &device, VK_BUFFER_USAGE_TRANSFER_DST_BIT, NULL, SHADOW_MAP_BYTES);
    VkCommandBuffer commands[FRAMES];
    commands_allocate(&device, QUEUE_MAIN, FRAMES, commands);
    for (int i = 0; i < FRAMES; i++) {
        mark_frame(&device, "AmdFrameBegin");
        commands_begin(commands[i]);
        record_shadows(&device, commands[i], shadow_map.handle);
        commands_run(&device, commands[i]);
        mark_frame(&device, "AmdFrameEnd");
    }
    buffer_finish(&shadow_map, &device);
    device_finish(&device);
    return 0;
}
