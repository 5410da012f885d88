/* Dispatches and ray traces. They need no anchor of their own, but those that have waited must come before them. */
#include "layer/device.h"

#define DISPATCH_INTERCEPT(name, point, parameters, arguments) \
    ANCHORED_INTERCEPT(name, parameters, arguments,            \
                       anchoring_before_dispatch(anchoring, VK_PIPELINE_BIND_POINT_##point), )

#define SIZE_PARAMETERS uint32_t x, uint32_t y, uint32_t z
#define BASE_INTERCEPT(name)                                                                               \
    DISPATCH_INTERCEPT(                                                                                    \
        name, COMPUTE,                                                                                     \
        (VkCommandBuffer commands, uint32_t first_x, uint32_t first_y, uint32_t first_z, SIZE_PARAMETERS), \
        (commands, first_x, first_y, first_z, x, y, z))

DISPATCH_INTERCEPT(CmdDispatch, COMPUTE, (VkCommandBuffer commands, SIZE_PARAMETERS), (commands, x, y, z))
BASE_INTERCEPT(CmdDispatchBase)
BASE_INTERCEPT(CmdDispatchBaseKHR)
DISPATCH_INTERCEPT(CmdDispatchIndirect, COMPUTE, (VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset),
                   (commands, buffer, offset))

typedef const VkStridedDeviceAddressRegionKHR *table;
#define TABLE_PARAMETERS table generation, table miss, table hit, table callable

DISPATCH_INTERCEPT(CmdTraceRaysKHR, RAY_TRACING_KHR, (VkCommandBuffer commands, TABLE_PARAMETERS, SIZE_PARAMETERS),
                   (commands, generation, miss, hit, callable, x, y, z))
DISPATCH_INTERCEPT(CmdTraceRaysIndirectKHR, RAY_TRACING_KHR,
                   (VkCommandBuffer commands, TABLE_PARAMETERS, VkDeviceAddress size),
                   (commands, generation, miss, hit, callable, size))
DISPATCH_INTERCEPT(CmdTraceRaysIndirect2KHR, RAY_TRACING_KHR, (VkCommandBuffer commands, VkDeviceAddress arguments),
                   (commands, arguments))
