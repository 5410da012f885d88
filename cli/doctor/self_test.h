/* Captures the workload, and compares what the trace holds with what was submitted. */
#pragma once

#include "cli/doctor/survey.h"

/* The layer writes into `folder`, which keeps the capture if the test fails. */
bool self_test(struct traceable_gpu *gpu, const char *folder, unsigned number);
