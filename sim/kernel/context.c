#include "sim/kernel/context.h"

#include "sim/kernel/device.h"
#include "sim/kernel/info.h"
#include "sim/kernel/power.h"
#include "sim/report.h"

#include <amdgpu_drm.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

struct entity *context_find_entity(struct file *file, uint32_t context_id, uint32_t ip, uint32_t instance,
                                   uint32_t ring)
{
    struct context *context = handles_find(&file->contexts, context_id);
    if (ip == IP_GFX && settings.chip->dies)
        return NULL;
    return context && ip < IP_COUNT && !instance && ring < ring_rules[ip].count ? &context->entities[ip][ring] : NULL;
}

bool entity_has_failed(const struct entity *entity)
{
    for (size_t slot = 0; entity && slot < JOBS_IN_FLIGHT; slot++)
        if (entity->finished[slot] && entity->finished[slot]->cancelled)
            return true;
    return false;
}

int entity_find_fence(const struct entity *entity, uint64_t sequence, bool started_is_enough, struct fence **fence_out)
{
    if (entity_has_failed(entity))
        return -ECANCELED;
    if (entity && sequence == UINT64_MAX)
        sequence = entity->last_sequence;
    if (!entity || sequence > entity->last_sequence)
        return -EINVAL;
    struct fence *const *fences = started_is_enough ? entity->started : entity->finished;
    *fence_out = sequence + JOBS_IN_FLIGHT > entity->last_sequence ? fences[sequence % JOBS_IN_FLIGHT] : NULL;
    return 0;
}

uint64_t entity_add_job(struct entity *entity, struct fence *started, struct fence *finished)
{
    size_t slot = ++entity->last_sequence % JOBS_IN_FLIGHT;
    fence_replace(&entity->started[slot], started);
    fence_replace(&entity->finished[slot], finished);
    return entity->last_sequence;
}

int64_t context_deadline_ns(uint64_t timeout_ns)
{
    return (int64_t)MIN(timeout_ns, (uint64_t)FOREVER);
}

static void finish_entity(struct entity *entity)
{
    for (size_t slot = 0; slot < JOBS_IN_FLIGHT; slot++) {
        fence_unref(entity->started[slot]);
        fence_unref(entity->finished[slot]);
    }
    fence_unref(entity->last_job);
}

static void destroy_context(struct file *file, uint32_t id)
{
    struct context *context = handles_remove(&file->contexts, id);
    if (!context)
        return;
    report_kernel_effect("ctx free %u", id);
    power_release_pstate(context);
    for (enum ip ip = 0; ip < IP_COUNT; ip++)
        for (unsigned ring = 0; ring < MAX_RINGS; ring++)
            finish_entity(&context->entities[ip][ring]);
    free(context);
}

void context_close_all(struct file *file)
{
    for (uint32_t id = 1; id <= file->contexts.capacity; id++)
        destroy_context(file, id);
    handles_finish(&file->contexts);
}

bool context_is_lost(struct file *file, uint32_t context_id)
{
    const struct context *context = handles_find(&file->contexts, context_id);
    return context && context->resets_at_creation.of_gpu != scheduler_resets().of_gpu;
}

int context_ioctl(struct file *file, void *argument)
{
    union drm_amdgpu_ctx *args = argument;
    const struct drm_amdgpu_ctx_in in = args->in;
    struct context *context = handles_find(&file->contexts, in.ctx_id);
    if (in.flags > (in.op == AMDGPU_CTX_OP_SET_STABLE_PSTATE ? AMDGPU_CTX_STABLE_PSTATE_PEAK : 0) ||
        (!context && in.op != AMDGPU_CTX_OP_ALLOC_CTX))
        return -EINVAL;

    struct resets resets = scheduler_resets();
    switch (in.op) {
    case AMDGPU_CTX_OP_ALLOC_CTX:
        context = allocate(1, sizeof(*context));
        context->resets_at_creation = resets;
        context->resets_at_query = resets.of_any_kind;
        args->out.alloc.ctx_id = handles_add(&file->contexts, context);
        report_kernel_effect("ctx create %u", args->out.alloc.ctx_id);
        return 0;
    case AMDGPU_CTX_OP_FREE_CTX:
        destroy_context(file, in.ctx_id);
        return 0;
    case AMDGPU_CTX_OP_QUERY_STATE:
        memset(args, 0, sizeof(*args));
        if (context->resets_at_query != resets.of_any_kind)
            args->out.state.reset_status = AMDGPU_CTX_UNKNOWN_RESET;
        context->resets_at_query = resets.of_any_kind;
        return 0;
    case AMDGPU_CTX_OP_QUERY_STATE2:
        memset(args, 0, sizeof(*args));
        if (context->resets_at_creation.of_any_kind != resets.of_any_kind)
            args->out.state.flags |= AMDGPU_CTX_QUERY2_FLAGS_RESET;
        if (context_is_lost(file, in.ctx_id))
            args->out.state.flags |= AMDGPU_CTX_QUERY2_FLAGS_VRAMLOST;
        return 0;
    case AMDGPU_CTX_OP_GET_STABLE_PSTATE:
        args->out.pstate.flags = power_pstate();
        return 0;
    case AMDGPU_CTX_OP_SET_STABLE_PSTATE:
        return power_set_pstate(context, in.flags);
    default:
        return -EINVAL;
    }
}

int context_wait_ioctl(struct file *file, void *argument)
{
    union drm_amdgpu_wait_cs *args = argument;
    const struct drm_amdgpu_wait_cs_in in = args->in;
    struct entity *entity = context_find_entity(file, in.ctx_id, in.ip_type, in.ip_instance, in.ring);
    struct fence *fence;
    int result = entity_find_fence(entity, in.handle, false, &fence);
    if (result)
        return result;
    memset(args, 0, sizeof(*args));
    args->out.status = !fence_wait(fence_ref(fence), context_deadline_ns(in.timeout));
    result = fence && fence->cancelled ? -ECANCELED : 0;
    fence_unref(fence);
    return result;
}
