/* Fits the trace controls to one chip. */
#pragma once

#include "common/settings.h"
#include "pm4/sqtt_config.h"
#include "spm/layout.h"
#include "spm/request.h"

/* Leaves room for the other chunks in a file with 31-bit offsets. */
#define MAX_TRACE_MIB 2000

/* Refuses what the chip does not have. The address is left to the caller. */
bool trace_config_init(struct sqtt_config *config, const struct gpu_info *info, const struct settings *settings,
                       struct problem *problem);

/* The events that the settings ask for, as far as the format can hold them. */
bool trace_config_request_counters(struct spm_request *request, const struct gpu_info *info,
                                   const struct settings *settings, struct problem *problem);

/* On GFX9, has the requested events sent as tokens. Does nothing on other chips. */
bool trace_config_add_counter_tokens(struct sqtt_config *config, const struct gpu_info *info,
                                     const struct settings *settings, const struct spm_request *request,
                                     struct problem *problem);

/* All of these, for a trace that will not run. `layout` is zeroed, and to be finished whatever the result; the
 * configuration points into it if there are streaming counters. */
bool trace_config_try(struct sqtt_config *config, struct spm_layout *layout, const struct gpu_info *info,
                      const struct settings *settings, struct problem *problem);
