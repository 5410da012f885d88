/* Fits the trace controls to one chip. */
#pragma once

#include "common/settings.h"
#include "pm4/sqtt_config.h"

/* Leaves room for the other chunks in a file with 31-bit offsets. */
#define MAX_TRACE_MIB 2000

/* Refuses what the chip does not have. The address is left to the caller. */
bool trace_config_init(struct sqtt_config *config, const struct gpu_info *info, const struct settings *settings,
                       struct problem *problem);
