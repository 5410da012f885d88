/* Loads any bytes as a capture, and aborts if the model then breaks a promise of model.h. */
#pragma once

#include "analysis/load.h"

void fuzz_load(const uint8_t *data, size_t size_bytes, const struct raw_options *raw, unsigned tables);
