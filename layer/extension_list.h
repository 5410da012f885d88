/* The program's extensions, and ours. */
#pragma once

#include "common/array.h"

#include <stdint.h>

typedef ARRAY(const char *) extension_list;

/* Leaves room for all that the layer adds. False when memory runs out. */
bool extension_list_init(extension_list *list, const char *const *names, uint32_t count);

bool extension_list_has(const extension_list *list, const char *name);

/* Does nothing if it is already there. */
void extension_list_add(extension_list *list, const char *name);
