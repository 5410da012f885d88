#include "layer/suspensions.h"

#include "common/hash.h"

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

void suspensions_forget(struct suspensions *suspensions, VkCommandBuffer commands)
{
    pthread_mutex_lock(&suspensions->lock);
    struct suspension *entry = find(suspensions, commands);
    if (entry)
        HASH_DEL(suspensions->table, entry);
    pthread_mutex_unlock(&suspensions->lock);
    free(entry);
}

void suspensions_note_rendering(struct suspensions *suspensions, VkCommandBuffer commands, VkRenderingFlags flags)
{
    if (!(flags & (VK_RENDERING_SUSPENDING_BIT | VK_RENDERING_RESUMING_BIT)))
        return;
    pthread_mutex_lock(&suspensions->lock);
    set(suspensions, commands, flags & VK_RENDERING_SUSPENDING_BIT);
    pthread_mutex_unlock(&suspensions->lock);
}

bool suspensions_note_secondaries(struct suspensions *suspensions, VkCommandBuffer commands, uint32_t count,
                                  const VkCommandBuffer *secondaries)
{
    if (!suspensions->in_use)
        return false;
    bool involved = suspensions->lost_track;
    pthread_mutex_lock(&suspensions->lock);
    for (uint32_t i = 0; i < count; i++) {
        const struct suspension *secondary = find(suspensions, secondaries[i]);
        if (secondary)
            set(suspensions, commands, secondary->suspended_at_end);
        involved |= secondary != NULL;
    }
    pthread_mutex_unlock(&suspensions->lock);
    return involved;
}
