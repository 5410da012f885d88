/* What a SPIR-V module says about its own origin. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Gives the source file without its folders or, failing that, the source's name for the function of a sole entry
 * point. Empty if the module has neither. Takes any words, and reads no further than the debug instructions. */
void spirv_name(const uint32_t *words, size_t word_count, char *name, size_t size_bytes);
