/* Learns what a physical device offers, and adds what the layer needs to the program's request. */
#pragma once

#include "layer/device.h"
#include "layer/extension_list.h"

struct device_request {
    VkDeviceCreateInfo info;
    extension_list extensions; /* The caller frees its items. */
    VkPhysicalDeviceHostQueryResetFeatures host_query_reset;
};

/* Fills in the device's abilities, description and queues. False when memory runs out. */
bool device_setup(struct device *device, VkPhysicalDevice physical, struct device_request *request);
