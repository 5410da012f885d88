#include "layer/extension_list.h"

#include <string.h>

#define MAX_OWN_EXTENSIONS 8

bool extension_list_init(extension_list *list, const char *const *names, uint32_t count)
{
    *list = (extension_list){0};
    if (!ARRAY_RESERVE(list, (size_t)count + MAX_OWN_EXTENSIONS))
        return false;
    for (; list->count < count; list->count++)
        list->items[list->count] = names[list->count];
    return true;
}

bool extension_list_has(const extension_list *list, const char *name)
{
    ARRAY_FOR_EACH (listed, list)
        if (strcmp(*listed, name) == 0)
            return true;
    return false;
}

void extension_list_add(extension_list *list, const char *name)
{
    if (!extension_list_has(list, name))
        list->items[list->count++] = name;
}
