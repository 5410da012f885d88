#include "sim/kernel/handles.h"

#include "sim/util.h"

#include <stdlib.h>
#include <string.h>

uint32_t handles_add(struct handles *handles, void *object)
{
    uint32_t index = handles->first_free_index;
    while (index < handles->capacity && handles->objects[index])
        index++;
    if (index == handles->capacity) {
        handles->capacity = 2 * index + 16;
        handles->objects = reallocate(handles->objects, handles->capacity, sizeof(void *));
        memset(handles->objects + index, 0, (handles->capacity - index) * sizeof(void *));
    }
    handles->objects[index] = object;
    handles->first_free_index = index + 1;
    return index + 1;
}

void *handles_find(const struct handles *handles, uint32_t handle)
{
    return handle && handle <= handles->capacity ? handles->objects[handle - 1] : NULL;
}

void *handles_remove(struct handles *handles, uint32_t handle)
{
    void *object = handles_find(handles, handle);
    if (object) {
        handles->objects[handle - 1] = NULL;
        handles->first_free_index = MIN(handles->first_free_index, handle - 1);
    }
    return object;
}

void handles_finish(struct handles *handles)
{
    free(handles->objects);
}
