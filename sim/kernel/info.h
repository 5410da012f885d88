/* The ioctls that describe the driver and the chip. */
#pragma once

#include "sim/kernel/ioctl.h"
#include "sim/settings.h"

struct ring_rules {
    unsigned count, max_ibs;
    uint32_t ib_start_alignment_bytes, ib_size_alignment_bytes;
};
extern const struct ring_rules ring_rules[IP_COUNT];

ioctl_handler info_version_ioctl, info_client_ioctl, info_capability_ioctl, info_ioctl;
