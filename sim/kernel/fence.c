#include "sim/kernel/fence.h"

#include "sim/kernel/device.h"
#include "sim/util.h"

#include <stdlib.h>

struct fence *fence_create(void)
{
    return fence_ref(allocate(1, sizeof(struct fence)));
}

struct fence *fence_join(struct fence *earlier, struct fence *part)
{
    struct fence *fence = fence_create();
    fence->joined = true;
    fence->earlier = fence_ref(earlier);
    fence->part = fence_ref(part);
    /* Lets go of the parts that are done, which keeps timelines short. */
    fence_signalled(fence);
    return fence;
}

struct fence *fence_ref(struct fence *fence)
{
    if (fence)
        fence->references++;
    return fence;
}

void fence_unref(struct fence *fence)
{
    if (!fence || --fence->references)
        return;
    fence_unref(fence->earlier);
    fence_unref(fence->part);
    free(fence);
}

void fence_replace(struct fence **slot, struct fence *fence)
{
    struct fence *old = *slot;
    *slot = fence_ref(fence);
    fence_unref(old);
}

void fence_accumulate(struct fence **slot, struct fence *fence)
{
    if (fence_signalled(*slot)) {
        fence_replace(slot, fence);
    } else if (!fence_signalled(fence)) {
        struct fence *old = *slot;
        *slot = fence_join(old, fence);
        fence_unref(old);
    }
}

bool fence_signalled(struct fence *fence)
{
    if (!fence)
        return true;
    if (fence->joined && !fence->signalled && fence_signalled(fence->earlier) && fence_signalled(fence->part)) {
        fence_unref(fence->earlier);
        fence_unref(fence->part);
        fence->earlier = fence->part = NULL;
        fence->signalled = true;
    }
    return fence->signalled;
}

bool fence_wait(struct fence *fence, int64_t deadline_ns)
{
    fence_ref(fence);
    while (!fence_signalled(fence) && device_wait(deadline_ns))
        continue;
    bool signalled = fence_signalled(fence);
    fence_unref(fence);
    return signalled;
}
