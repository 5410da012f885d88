/* What the loader, the drivers and the kernel offer. No packet of ours goes to a GPU. */
#pragma once

#include "cli/doctor/vulkan.h"

struct traceable_gpu {
    uint8_t uuid[VK_UUID_SIZE];
    char name[VK_MAX_PHYSICAL_DEVICE_NAME_SIZE];
    bool is_simulated;
};

struct survey {
    const struct settings *settings; /* The user's, to hold against each chip. */
    uint32_t count;
    struct traceable_gpu gpus[MAX_GPUS];
};

/* For check_apart, with a `struct survey` that has only its settings. */
bool survey_machine(void *survey);
