#pragma once

#include "rgp/reader.h"

/* Returns NULL, or what is wrong with the ELF file. Either way the caller frees `object->shaders`. */
const char *rgp_read_code_object(struct rgp_code_object *object, const uint8_t *image, size_t size_bytes);
