/* Judges a trace that has stopped. */
#pragma once

#include "amdgpu/job_editor.h"
#include "pm4/sqtt.h"

/* The capture points into `results` and `editor`. */
void trace_result_fill(struct capture *capture, const struct gpu_info *info, const struct sqtt_config *config,
                       const void *results, const struct job_editor *editor);
