/* The calls behind include/sqtt_capture.h. */
#pragma once

#include "layer/dispatch.h"

/* NULL for any other name. */
PFN_vkVoidFunction engine_call_named(const char *name);
