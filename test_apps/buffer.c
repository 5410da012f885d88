#include "test_apps/buffer.h"

#include "test_apps/check.h"

#include <string.h>

static uint32_t find_host_memory_type(const struct device *device, uint32_t allowed_types)
{
    const VkMemoryPropertyFlags wanted = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    VkPhysicalDeviceMemoryProperties memory;
    vkGetPhysicalDeviceMemoryProperties(device->physical, &memory);
    for (uint32_t type = 0; type < memory.memoryTypeCount; type++) {
        if ((allowed_types >> type & 1) && (memory.memoryTypes[type].propertyFlags & wanted) == wanted)
            return type;
    }
    fail("the GPU has no host-visible memory for a buffer");
}

void buffer_init(struct buffer *buffer, const struct device *device, VkBufferUsageFlags usage, const void *contents,
                 size_t size_bytes)
{
    VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size_bytes, .usage = usage};
    VK_CHECK(vkCreateBuffer, device->handle, &info, NULL, &buffer->handle);

    VkMemoryRequirements requirements;
    vkGetBufferMemoryRequirements(device->handle, buffer->handle, &requirements);
    VkMemoryAllocateFlagsInfo addressed = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, NULL,
                                           VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT, 0};
    VkMemoryAllocateInfo allocation = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
        .pNext = usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT ? &addressed : NULL,
        .allocationSize = requirements.size,
        .memoryTypeIndex = find_host_memory_type(device, requirements.memoryTypeBits),
    };
    VK_CHECK(vkAllocateMemory, device->handle, &allocation, NULL, &buffer->memory);
    VK_CHECK(vkBindBufferMemory, device->handle, buffer->handle, buffer->memory, 0);

    if (contents) {
        void *map;
        VK_CHECK(vkMapMemory, device->handle, buffer->memory, 0, VK_WHOLE_SIZE, 0, &map);
        memcpy(map, contents, size_bytes);
        vkUnmapMemory(device->handle, buffer->memory);
    }
}

void buffer_finish(struct buffer *buffer, const struct device *device)
{
    vkDestroyBuffer(device->handle, buffer->handle, NULL);
    vkFreeMemory(device->handle, buffer->memory, NULL);
}

VkDeviceAddress buffer_address(const struct buffer *buffer, const struct device *device)
{
    return vkGetBufferDeviceAddress(
        device->handle,
        &(VkBufferDeviceAddressInfo){VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, NULL, buffer->handle});
}
