/* Calls that fail on purpose. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Whether this is the layer's call that SQTT_SIM_FAIL_CALL numbers. */
bool fault_hits_call(uint32_t request, const void *argument);
