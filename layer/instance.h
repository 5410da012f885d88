#pragma once

#include "layer/dispatch.h"
#include "layer/handle_map.h"

struct instance {
    VkInstance handle;
    struct handle_slot *slot;
    struct instance_calls next;
};

/* Takes an instance or a physical device. */
struct instance *instance_from(const void *handle);

#define INSTANCE_INTERCEPTS(X) X(CreateInstance) X(DestroyInstance)
#define OPTIONAL_INSTANCE_INTERCEPTS(X)   \
    X(EnumerateDeviceExtensionProperties) \
    X(GetPhysicalDeviceFeatures2)         \
    X(GetPhysicalDeviceFeatures2KHR)      \
    X(CreateXcbSurfaceKHR) X(CreateXlibSurfaceKHR) X(CreateWaylandSurfaceKHR) X(DestroySurfaceKHR)

#define DECLARE_INTERCEPT(name) __typeof__(*(PFN_vk##name)0) layer_##name;
INSTANCE_INTERCEPTS(DECLARE_INTERCEPT)
OPTIONAL_INSTANCE_INTERCEPTS(DECLARE_INTERCEPT)
