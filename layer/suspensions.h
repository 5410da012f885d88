/* Which command buffers leave a render pass suspended. Nothing of ours may come between one and its resumption. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <vulkan/vulkan_core.h>

struct suspensions {
    pthread_mutex_t lock;
    struct suspension *table;
    atomic_bool in_use;     /* Most programs never suspend, and never take the lock. */
    atomic_bool lost_track; /* Memory ran out, so any command buffer may suspend. */
};

void suspensions_init(struct suspensions *suspensions);
void suspensions_finish(struct suspensions *suspensions);

/* Whether a pass is suspended after these commands, given whether one was before them. */
bool suspensions_after(struct suspensions *suspensions, VkCommandBuffer commands, bool before);

/* When a command buffer is recorded anew. Needed only if `in_use`. */
void suspensions_forget(struct suspensions *suspensions, VkCommandBuffer commands);

void suspensions_note_rendering(struct suspensions *suspensions, VkCommandBuffer commands, VkRenderingFlags flags);

/* True if any of them suspends or resumes. */
bool suspensions_note_secondaries(struct suspensions *suspensions, VkCommandBuffer commands, uint32_t count,
                                  const VkCommandBuffer *secondaries);
