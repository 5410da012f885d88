/* The program locks its queues, except those of VK_KHR_internally_synchronized_queues. Both calls take NULL. */
#pragma once

#include "layer/device.h"

/* Newer than the oldest headers that we build with. */
#define QUEUE_INTERNALLY_SYNCHRONIZED_BIT 0x4

static inline void queue_lock(struct queue *queue)
{
    if (queue && (queue->flags & QUEUE_INTERNALLY_SYNCHRONIZED_BIT))
        pthread_mutex_lock(&queue->labels.lock);
}

static inline void queue_unlock(struct queue *queue)
{
    if (queue && (queue->flags & QUEUE_INTERNALLY_SYNCHRONIZED_BIT))
        pthread_mutex_unlock(&queue->labels.lock);
}
