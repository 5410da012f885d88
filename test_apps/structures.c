#include "test_apps/buffer.h"
#include "test_apps/check.h"
#include "test_apps/commands.h"
#include "test_apps/side_kinds.h"

#define PART_BYTES (1u << 20) /* Far more than one triangle needs. */

enum part {
    BUILT,
    COPIED,
    SERIALISED,
    SCRATCH,
    VERTICES,
    PART_COUNT
};

void run_structures(const struct device *device, VkCommandBuffer commands)
{
    struct buffer memory;
    buffer_init(&memory, device,
                VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                    VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR |
                    VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT,
                NULL, (size_t)PART_COUNT * PART_BYTES);
    VkDeviceAddress addresses[PART_COUNT];
    for (uint64_t part = 0; part < PART_COUNT; part++)
        addresses[part] = buffer_address(&memory, device) + part * PART_BYTES;
    VkAccelerationStructureKHR structures[2];
    for (uint64_t part = BUILT; part <= COPIED; part++) {
        VkAccelerationStructureCreateInfoKHR info = {
            .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_CREATE_INFO_KHR,
            .buffer = memory.handle,
            .offset = part * PART_BYTES,
            .size = PART_BYTES,
            .type = VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR,
        };
        VK_CHECK(DEVICE_CALL(device, vkCreateAccelerationStructureKHR), device->handle, &info, NULL, &structures[part]);
    }

    VkAccelerationStructureGeometryKHR triangle = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR,
        .geometry.triangles = {VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_TRIANGLES_DATA_KHR,
                               NULL,
                               VK_FORMAT_R32G32B32_SFLOAT,
                               {addresses[VERTICES]},
                               sizeof(float[3]),
                               2,
                               VK_INDEX_TYPE_NONE_KHR,
                               {0},
                               {0}},
    };
    VkAccelerationStructureBuildGeometryInfoKHR build = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR,
        .type = VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR,
        .dstAccelerationStructure = structures[BUILT],
        .geometryCount = 1,
        .pGeometries = &triangle,
        .scratchData = {addresses[SCRATCH]},
    };
    const VkAccelerationStructureBuildRangeInfoKHR *range =
        &(VkAccelerationStructureBuildRangeInfoKHR){.primitiveCount = 1};
    VkCopyAccelerationStructureInfoKHR copy = {VK_STRUCTURE_TYPE_COPY_ACCELERATION_STRUCTURE_INFO_KHR, NULL,
                                               structures[BUILT], structures[COPIED],
                                               VK_COPY_ACCELERATION_STRUCTURE_MODE_CLONE_KHR};
    VkCopyAccelerationStructureToMemoryInfoKHR save = {VK_STRUCTURE_TYPE_COPY_ACCELERATION_STRUCTURE_TO_MEMORY_INFO_KHR,
                                                       NULL,
                                                       structures[BUILT],
                                                       {addresses[SERIALISED]},
                                                       VK_COPY_ACCELERATION_STRUCTURE_MODE_SERIALIZE_KHR};
    VkCopyMemoryToAccelerationStructureInfoKHR load = {VK_STRUCTURE_TYPE_COPY_MEMORY_TO_ACCELERATION_STRUCTURE_INFO_KHR,
                                                       NULL,
                                                       {addresses[SERIALISED]},
                                                       structures[COPIED],
                                                       VK_COPY_ACCELERATION_STRUCTURE_MODE_DESERIALIZE_KHR};
    commands_begin(commands);
    DEVICE_CALL(device, vkCmdBuildAccelerationStructuresKHR)(commands, 1, &build, &range);
    DEVICE_CALL(device, vkCmdCopyAccelerationStructureKHR)(commands, &copy);
    DEVICE_CALL(device, vkCmdCopyAccelerationStructureToMemoryKHR)(commands, &save);
    DEVICE_CALL(device, vkCmdCopyMemoryToAccelerationStructureKHR)(commands, &load);
    commands_run(device, commands);

    for (int part = BUILT; part <= COPIED; part++)
        DEVICE_CALL(device, vkDestroyAccelerationStructureKHR)(device->handle, structures[part], NULL);
    buffer_finish(&memory, device);
}
