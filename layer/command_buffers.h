/* The program's command buffers that can hold anchors, and which of them do. Safe from any thread. */
#pragma once

#include "layer/anchoring.h"

struct command_buffers {
    _Atomic uint32_t open_count;     /* Anchored recordings under way. While it is 0, no command takes the lock. */
    _Atomic uint32_t anchored_count; /* Those and the finished ones. */
    pthread_rwlock_t lock;
    struct command_pool *pools;
    struct command_buffer *buffers;
};

void command_buffers_init(struct command_buffers *table);
void command_buffers_finish(struct command_buffers *table);

struct anchoring *command_buffers_find_anchoring(struct command_buffers *table, VkCommandBuffer commands);

/* NULL unless the command buffer is being recorded with anchors. */
static inline struct anchoring *anchoring_of(struct command_buffers *table, VkCommandBuffer commands)
{
    return __builtin_expect(table->open_count, 0) ? command_buffers_find_anchoring(table, commands) : NULL;
}

/* Tells a queue's labels that the command buffer is submitted. False if it has no anchors. */
bool command_buffers_follow_labels(struct command_buffers *table, VkCommandBuffer commands,
                                   struct queue_labels *labels);

/* Defines an intercept whose first parameter is `commands`. While some recording has anchors, it runs `before` and
 * `after` round the call, with `device` and `anchoring` in scope. Otherwise it costs a look-up and a jump. */
#define ANCHORED_INTERCEPT(name, parameters, arguments, before, after)                      \
    __attribute__((noinline)) static VKAPI_ATTR void VKAPI_CALL anchored_##name parameters  \
    {                                                                                       \
        struct device *device = device_from(commands);                                      \
        struct anchoring *anchoring = anchoring_of(&device->command_buffers, commands);     \
        before;                                                                             \
        if (device->next.name)                                                              \
            device->next.name arguments;                                                    \
        after;                                                                              \
    }                                                                                       \
    VKAPI_ATTR void VKAPI_CALL layer_##name parameters                                      \
    {                                                                                       \
        const struct device *device = device_from(commands);                                \
        __auto_type below = device->next.name;                                              \
        (device->command_buffers.open_count || !below ? anchored_##name : below) arguments; \
    }

/* The same for a call in which the driver does work of its own. */
#define BRACKETED_INTERCEPT(name, call, parameters, arguments)                             \
    ANCHORED_INTERCEPT(name, parameters, arguments, anchoring_begin_call(anchoring, call), \
                       anchoring_end_call(anchoring))
