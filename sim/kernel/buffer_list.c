#include "sim/kernel/buffer_list.h"

#include "sim/kernel/device.h"
#include "sim/util.h"

#include <amdgpu_drm.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define MAX_ENTRIES (128 << 10)

int buffer_list_create(struct file *file, const struct drm_amdgpu_bo_list_in *args, struct buffer_list **list_out)
{
    const char *entries = USER_POINTER(args->bo_info_ptr);
    if (args->bo_number > MAX_ENTRIES)
        return -EINVAL;
    if (args->bo_number && !entries)
        return -EFAULT;

    struct buffer_list *list = allocate(1, sizeof(*list) + args->bo_number * sizeof(void *));
    list->references = 1;
    for (; list->count < args->bo_number; list->count++) {
        struct drm_amdgpu_bo_list_entry entry = {0};
        memcpy(&entry, entries + (size_t)list->count * args->bo_info_size, MIN(sizeof(entry), args->bo_info_size));
        list->buffers[list->count] = buffer_ref(handles_find(&file->buffers, entry.bo_handle));
        if (!list->buffers[list->count]) {
            buffer_list_unref(list);
            return -ENOENT;
        }
    }
    *list_out = list;
    return 0;
}

void buffer_list_unref(struct buffer_list *list)
{
    if (!list || --list->references)
        return;
    for (uint32_t i = 0; i < list->count; i++)
        buffer_unref(list->buffers[i]);
    free(list);
}

bool buffer_list_makes_resident(const struct buffer_list *list, const struct buffer *buffer)
{
    if (buffer->flags & AMDGPU_GEM_CREATE_VM_ALWAYS_VALID)
        return true;
    for (uint32_t i = 0; list && i < list->count; i++)
        if (list->buffers[i] == buffer)
            return true;
    return false;
}

void buffer_list_close_all(struct file *file)
{
    for (uint32_t handle = 1; handle <= file->buffer_lists.capacity; handle++)
        buffer_list_unref(handles_remove(&file->buffer_lists, handle));
    handles_finish(&file->buffer_lists);
}

int buffer_list_ioctl(struct file *file, void *argument)
{
    union drm_amdgpu_bo_list *args = argument;
    uint32_t handle = 0;
    if (args->in.operation == AMDGPU_BO_LIST_OP_CREATE) {
        struct buffer_list *list;
        int result = buffer_list_create(file, &args->in, &list);
        if (result)
            return result;
        handle = handles_add(&file->buffer_lists, list);
    } else if (args->in.operation == AMDGPU_BO_LIST_OP_DESTROY) {
        buffer_list_unref(handles_remove(&file->buffer_lists, args->in.list_handle));
    } else {
        return -EINVAL;
    }
    memset(args, 0, sizeof(*args));
    args->out.list_handle = handle;
    return 0;
}
