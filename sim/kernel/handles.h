/* Small integers that name objects. As in the kernel, they start at 1 and the lowest free one is used again. */
#pragma once

#include <stdint.h>

struct handles {
    void **objects;
    uint32_t capacity, first_free_index;
};

uint32_t handles_add(struct handles *handles, void *object);

/* These return NULL for a handle that names nothing. */
void *handles_find(const struct handles *handles, uint32_t handle);
void *handles_remove(struct handles *handles, uint32_t handle);

void handles_finish(struct handles *handles);
