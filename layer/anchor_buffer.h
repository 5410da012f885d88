/* The buffer that anchors write to. Its address is how the editor tells them from the program's own markers. */
#pragma once

#include "layer/device.h"
#include "pm4/anchor.h"

/* Does nothing if the device has it already. Safe from any thread. */
bool anchor_buffer_prepare(struct device *device, struct problem *problem);
void anchor_buffer_finish(struct device *device);

void anchor_record(const struct device *device, VkCommandBuffer commands, enum anchor_kind kind, uint32_t value);
