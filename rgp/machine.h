/* The chunks that describe the machine. */
#pragma once

#include "common/capture.h"
#include "rgp/format.h"

void rgp_describe_cpu(struct rgp_cpu_info *cpu);
void rgp_describe_gpu(struct rgp_asic_info *asic, const struct capture *capture);
