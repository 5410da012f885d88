/* The program's command buffers, and what the layer has put in their recordings. Safe from any thread. */
#pragma once

#include "layer/label_timer.h"

struct command_buffers {
    _Atomic uint32_t open_count;     /* Followed recordings under way. While it is 0, no command takes the lock. */
    _Atomic uint32_t followed_count; /* Those and the finished ones. */
    _Atomic uint32_t reset_count;    /* The finished ones that must be submitted behind a reset of queries. */
    pthread_rwlock_t lock;
    struct command_pool *pools;
    struct command_buffer *buffers;
    struct label_queries queries;
};

void command_buffers_init(struct command_buffers *table);
void command_buffers_finish(struct command_buffers *table);

/* Gives back what recordings hold of the device, before that is destroyed. */
void command_buffers_release(struct device *device);

/* Either is NULL where the recording has none. */
struct recorded {
    struct anchoring *anchoring;
    struct label_timer *timer;
};

struct recorded command_buffers_find(struct command_buffers *table, VkCommandBuffer commands);

/* NULL unless the command buffer is being recorded and followed. */
static inline struct anchoring *anchoring_of(struct command_buffers *table, VkCommandBuffer commands)
{
    return __builtin_expect(table->open_count, 0) ? command_buffers_find(table, commands).anchoring : NULL;
}

/* Defines an intercept whose first parameter is `commands`. While some recording is followed, it runs `before` and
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
