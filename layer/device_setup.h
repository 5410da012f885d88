/* Learns what a physical device offers, and adds what the layer needs to the program's request. */
#pragma once

#include "layer/device.h"
#include "layer/extension_list.h"

struct device_request {
    VkDeviceCreateInfo info;
    extension_list extensions;
    VkPhysicalDeviceHostQueryResetFeatures host_query_reset;
    VkBaseOutStructure *before_hidden,
        *hidden; /* A structure that is out of the chain until the request is finished. */
};

/* Fills in the device's abilities, description and queues. False when memory runs out. */
bool device_setup(struct device *device, VkPhysicalDevice physical, struct device_request *request);

void device_request_finish(struct device_request *request);
