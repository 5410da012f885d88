/* Render passes and dynamic rendering, at whose bounds the driver clears, resolves and changes layouts. */
#include "layer/device.h"

/* Newer than the oldest headers that we build with. */
#define RENDERING_CONTENTS_INLINE_BIT 0x10

static enum pass_state state_for(VkSubpassContents contents)
{
    return contents == VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS ? IN_PASS_OF_SECONDARIES : IN_PASS;
}

#define PASS_INTERCEPT(name, call, next, parameters, arguments)                                       \
    ANCHORED_INTERCEPT(name, parameters, arguments, anchoring_begin_pass_call(anchoring, call, next), \
                       anchoring_end_pass_call(anchoring, next))

PASS_INTERCEPT(CmdBeginRenderPass, CALL_BEGIN_PASS, state_for(contents),
               (VkCommandBuffer commands, const VkRenderPassBeginInfo *info, VkSubpassContents contents),
               (commands, info, contents))
PASS_INTERCEPT(CmdNextSubpass, CALL_NEXT_SUBPASS, state_for(contents),
               (VkCommandBuffer commands, VkSubpassContents contents), (commands, contents))
PASS_INTERCEPT(CmdEndRenderPass, CALL_END_PASS, OUTSIDE_PASS, (VkCommandBuffer commands), (commands))

#define SECOND_FORMS(suffix)                                                                                       \
    PASS_INTERCEPT(CmdBeginRenderPass##suffix, CALL_BEGIN_PASS, state_for(begin->contents),                        \
                   (VkCommandBuffer commands, const VkRenderPassBeginInfo *info, const VkSubpassBeginInfo *begin), \
                   (commands, info, begin))                                                                        \
    PASS_INTERCEPT(CmdNextSubpass##suffix, CALL_NEXT_SUBPASS, state_for(begin->contents),                          \
                   (VkCommandBuffer commands, const VkSubpassBeginInfo *begin, const VkSubpassEndInfo *end),       \
                   (commands, begin, end))                                                                         \
    PASS_INTERCEPT(CmdEndRenderPass##suffix, CALL_END_PASS, OUTSIDE_PASS,                                          \
                   (VkCommandBuffer commands, const VkSubpassEndInfo *end), (commands, end))

SECOND_FORMS(2)
SECOND_FORMS(2KHR)

struct attachment_work {
    bool clears, resolves;
};

static void add_work(struct attachment_work *work, const VkRenderingAttachmentInfo *attachment)
{
    if (!attachment || !attachment->imageView)
        return;
    work->clears |= attachment->loadOp == VK_ATTACHMENT_LOAD_OP_CLEAR;
    work->resolves |= attachment->resolveMode != VK_RESOLVE_MODE_NONE;
}

static void begin_rendering(struct anchoring *anchoring, const VkRenderingInfo *info, enum pass_state next)
{
    struct attachment_work colour = {0}, depth = {0};
    for (uint32_t i = 0; i < info->colorAttachmentCount; i++)
        add_work(&colour, &info->pColorAttachments[i]);
    add_work(&depth, info->pDepthAttachment);
    add_work(&depth, info->pStencilAttachment);
    label_queries_note_views(anchoring->device, info->viewMask);
    anchoring->pass_suspends = info->flags & VK_RENDERING_SUSPENDING_BIT;
    anchoring->pass_resolves = (colour.resolves || depth.resolves) && !anchoring->pass_suspends;
    if (info->flags & VK_RENDERING_RESUMING_BIT)
        anchoring->pass = PASS_SUSPENDED;

    enum anchored_call call = CALL_NONE;
    if (colour.clears != depth.clears)
        call = colour.clears ? CALL_BEGIN_RENDERING_CLEARING_COLOUR : CALL_BEGIN_RENDERING_CLEARING_DEPTH;
    /* No anchor can announce the resolves behind secondaries, so this one must. */
    else if (colour.clears || ((colour.resolves || depth.resolves) && next == IN_PASS_OF_SECONDARIES))
        call = CALL_BEGIN_RENDERING;
    if (call == CALL_NONE || anchoring->pass == PASS_SUSPENDED)
        anchoring_state_call(anchoring, API_BEGIN_PASS);
    anchoring_begin_pass_call(anchoring, call, next);
}

static void intercept_rendering(struct device *device, PFN_vkCmdBeginRendering below, VkCommandBuffer commands,
                                const VkRenderingInfo *info)
{
    suspensions_note_rendering(&device->suspensions, commands, info->flags);
    struct anchoring *anchoring = anchoring_of(&device->command_buffers, commands);
    VkRenderingFlags contents =
        info->flags & (VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT | RENDERING_CONTENTS_INLINE_BIT);
    enum pass_state next =
        contents == VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT ? IN_PASS_OF_SECONDARIES : IN_PASS;
    if (anchoring)
        begin_rendering(anchoring, info, next);
    below(commands, info);
    anchoring_end_pass_call(anchoring, next);
}

VKAPI_ATTR void VKAPI_CALL layer_CmdBeginRendering(VkCommandBuffer commands, const VkRenderingInfo *info)
{
    struct device *device = device_from(commands);
    intercept_rendering(device, device->next.CmdBeginRendering, commands, info);
}

VKAPI_ATTR void VKAPI_CALL layer_CmdBeginRenderingKHR(VkCommandBuffer commands, const VkRenderingInfo *info)
{
    struct device *device = device_from(commands);
    intercept_rendering(device, device->next.CmdBeginRenderingKHR, commands, info);
}

static enum pass_state state_after_rendering(const struct anchoring *anchoring)
{
    return anchoring && anchoring->pass_suspends ? PASS_SUSPENDED : OUTSIDE_PASS;
}

static void end_rendering(struct anchoring *anchoring)
{
    bool resolves = anchoring && anchoring->pass_resolves;
    if (!resolves)
        anchoring_state_call(anchoring, API_END_PASS);
    anchoring_begin_pass_call(anchoring, resolves ? CALL_END_RENDERING : CALL_NONE, state_after_rendering(anchoring));
}

#define END_RENDERING_INTERCEPT(name, parameters, arguments)                  \
    ANCHORED_INTERCEPT(name, parameters, arguments, end_rendering(anchoring), \
                       anchoring_end_pass_call(anchoring, state_after_rendering(anchoring)))

END_RENDERING_INTERCEPT(CmdEndRendering, (VkCommandBuffer commands), (commands))
END_RENDERING_INTERCEPT(CmdEndRenderingKHR, (VkCommandBuffer commands), (commands))
END_RENDERING_INTERCEPT(CmdEndRendering2EXT, (VkCommandBuffer commands, const void *info), (commands, info))
END_RENDERING_INTERCEPT(CmdEndRendering2KHR, (VkCommandBuffer commands, const void *info), (commands, info))
