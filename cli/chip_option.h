/* The value of --chip. */
#pragma once

#include "gpu/chip.h"

/* NULL, after a usage error, if `name` is NULL or is no chip's. */
const struct gpu_chip *chip_option(const char *command, const char *name);
