#include "layer/suspensions.h"

#include "common/hash.h"
#include "layer/device.h"

/* A command buffer that suspends or resumes. An entry goes when its handle is next recorded. */
struct suspension {
    VkCommandBuffer commands;
    bool suspended_at_end;
    UT_hash_handle hh;
};

static struct suspension *find(const struct suspensions *suspensions, VkCommandBuffer commands)
{
    struct suspension *entry;
    HASH_FIND_PTR(suspensions->table, &commands, entry);
    return entry;
}

static void set(struct suspensions *suspensions, VkCommandBuffer commands, bool suspended_at_end)
{
    struct suspension *entry = find(suspensions, commands);
    if (!entry)
        HASH_ADD_NEW(suspensions->table, commands, commands, entry);
    if (entry)
        entry->suspended_at_end = suspended_at_end;
    else
        suspensions->lost_track = true;
    suspensions->in_use = true;
}

void suspensions_init(struct suspensions *suspensions)
{
    *suspensions = (struct suspensions){.lock = PTHREAD_MUTEX_INITIALIZER};
}

void suspensions_finish(struct suspensions *suspensions)
{
    HASH_FREE_ALL(suspensions->table);
}

bool suspensions_after(struct suspensions *suspensions, VkCommandBuffer commands, bool before)
{
    pthread_mutex_lock(&suspensions->lock);
    const struct suspension *entry = find(suspensions, commands);
    bool after = suspensions->lost_track || (entry ? entry->suspended_at_end : before);
    pthread_mutex_unlock(&suspensions->lock);
    return after;
}

VKAPI_ATTR VkResult VKAPI_CALL layer_BeginCommandBuffer(VkCommandBuffer commands, const VkCommandBufferBeginInfo *info)
{
    struct device *device = device_from(commands);
    struct suspensions *suspensions = &device->suspensions;
    if (suspensions->in_use) {
        pthread_mutex_lock(&suspensions->lock);
        struct suspension *entry = find(suspensions, commands);
        if (entry)
            HASH_DEL(suspensions->table, entry);
        pthread_mutex_unlock(&suspensions->lock);
        free(entry);
    }
    return device->next.BeginCommandBuffer(commands, info);
}

static struct device *note_rendering(VkCommandBuffer commands, VkRenderingFlags flags)
{
    struct device *device = device_from(commands);
    if (flags & (VK_RENDERING_SUSPENDING_BIT | VK_RENDERING_RESUMING_BIT)) {
        pthread_mutex_lock(&device->suspensions.lock);
        set(&device->suspensions, commands, flags & VK_RENDERING_SUSPENDING_BIT);
        pthread_mutex_unlock(&device->suspensions.lock);
    }
    return device;
}

VKAPI_ATTR void VKAPI_CALL layer_CmdBeginRendering(VkCommandBuffer commands, const VkRenderingInfo *info)
{
    note_rendering(commands, info->flags)->next.CmdBeginRendering(commands, info);
}

VKAPI_ATTR void VKAPI_CALL layer_CmdBeginRenderingKHR(VkCommandBuffer commands, const VkRenderingInfo *info)
{
    note_rendering(commands, info->flags)->next.CmdBeginRenderingKHR(commands, info);
}

VKAPI_ATTR void VKAPI_CALL layer_CmdExecuteCommands(VkCommandBuffer commands, uint32_t count,
                                                    const VkCommandBuffer *secondaries)
{
    struct device *device = device_from(commands);
    struct suspensions *suspensions = &device->suspensions;
    if (suspensions->in_use) {
        pthread_mutex_lock(&suspensions->lock);
        for (uint32_t i = 0; i < count; i++) {
            const struct suspension *secondary = find(suspensions, secondaries[i]);
            if (secondary)
                set(suspensions, commands, secondary->suspended_at_end);
        }
        pthread_mutex_unlock(&suspensions->lock);
    }
    device->next.CmdExecuteCommands(commands, count, secondaries);
}
