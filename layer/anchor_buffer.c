#include "layer/anchor_buffer.h"

static bool create(struct device *device)
{
    VkBufferCreateInfo buffer = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = ANCHOR_KIND_COUNT * sizeof(uint32_t),
        .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT,
        .sharingMode = VK_SHARING_MODE_EXCLUSIVE, /* Nobody reads it, so no queue need own it. */
    };
    if (device->next.CreateBuffer(device->handle, &buffer, NULL, &device->anchor_buffer) != VK_SUCCESS) {
        device->anchor_buffer = VK_NULL_HANDLE;
        return false;
    }
    VkMemoryRequirements needs;
    device->next.GetBufferMemoryRequirements(device->handle, device->anchor_buffer, &needs);
    VkMemoryAllocateInfo memory = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
        .allocationSize = needs.size,
        .memoryTypeIndex = __builtin_ctz(needs.memoryTypeBits),
    };
    struct tapped_device *tapped = &device->tracer.tapped;
    tapped->anchor_address = 0;
    tap_watch(tapped, TAP_WATCH_ANCHOR_ALLOCATION);
    if (device->next.AllocateMemory(device->handle, &memory, NULL, &device->anchor_memory) != VK_SUCCESS)
        device->anchor_memory = VK_NULL_HANDLE;
    tap_watch(NULL, TAP_WATCH_NOTHING);
    return device->anchor_memory && tapped->anchor_address &&
           device->next.BindBufferMemory(device->handle, device->anchor_buffer, device->anchor_memory, 0) == VK_SUCCESS;
}

bool anchor_buffer_prepare(struct device *device, struct problem *problem)
{
    if (!device->can.writes_anchors)
        return problem_set(problem, "the driver lacks VK_AMD_buffer_marker");
    pthread_mutex_lock(&device->anchor_lock);
    bool exists = device->anchor_buffer || create(device);
    if (!exists)
        anchor_buffer_finish(device);
    pthread_mutex_unlock(&device->anchor_lock);
    return exists || problem_no_memory(problem);
}

void anchor_buffer_finish(struct device *device)
{
    if (device->anchor_buffer)
        device->next.DestroyBuffer(device->handle, device->anchor_buffer, NULL);
    if (device->anchor_memory)
        device->next.FreeMemory(device->handle, device->anchor_memory, NULL);
    device->anchor_buffer = VK_NULL_HANDLE;
    device->anchor_memory = VK_NULL_HANDLE;
}

/* At the top of the pipe the driver makes it one COPY_DATA packet. */
void anchor_record(const struct device *device, VkCommandBuffer commands, enum anchor_kind kind, uint32_t value)
{
    device->next.CmdWriteBufferMarkerAMD(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, device->anchor_buffer,
                                         kind * sizeof(uint32_t), value);
}
