/* Bit fields named by their mask, as in gpu/registers.h. */
#pragma once

#include <stdint.h>

#define FIELD(mask, value) (((uint32_t)(value) << __builtin_ctz(mask)) & (mask))
#define FIELD_OF(mask, word) (((uint32_t)(word) & (mask)) >> __builtin_ctz(mask))
