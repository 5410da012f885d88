/* The labels of VK_EXT_debug_utils and the markers of VK_EXT_debug_marker. What is below may lack any of these. */
#include "layer/queue_lock.h"
#include "layer/search.h"

static void note_label(struct anchoring *anchoring, enum label_step step, const char *text)
{
    if (!anchoring)
        return;
    anchoring_label(anchoring, step, text);
    label_timer_take(anchoring, step, text);
    anchoring->holds_wanted_label |= anchoring->device->sequencer.seeks_label && search_wants_label(text);
}

#define LABEL_INTERCEPT(name, step, type, member)                                              \
    ANCHORED_INTERCEPT(name, (VkCommandBuffer commands, const type *label), (commands, label), \
                       note_label(anchoring, step, label->member), )
#define END_LABEL_INTERCEPT(name) \
    ANCHORED_INTERCEPT(name, (VkCommandBuffer commands), (commands), note_label(anchoring, LABEL_POP, NULL), )

LABEL_INTERCEPT(CmdBeginDebugUtilsLabelEXT, LABEL_PUSH, VkDebugUtilsLabelEXT, pLabelName)
LABEL_INTERCEPT(CmdInsertDebugUtilsLabelEXT, LABEL_INSERT, VkDebugUtilsLabelEXT, pLabelName)
END_LABEL_INTERCEPT(CmdEndDebugUtilsLabelEXT)
LABEL_INTERCEPT(CmdDebugMarkerBeginEXT, LABEL_PUSH, VkDebugMarkerMarkerInfoEXT, pMarkerName)
LABEL_INTERCEPT(CmdDebugMarkerInsertEXT, LABEL_INSERT, VkDebugMarkerMarkerInfoEXT, pMarkerName)
END_LABEL_INTERCEPT(CmdDebugMarkerEndEXT)

/* These are followed while idle too, since one can stay open for the whole run. */
static const struct device_calls *note_queue_label(VkQueue handle, enum label_step step, const char *text)
{
    struct device *device = device_from(handle);
    struct queue *queue = queue_from(device, handle);
    if (!queue)
        return &device->next;
    queue_lock(queue);
    queue_labels_take(&queue->labels, step, text);
    if (step == LABEL_POP)
        sequencer_after_queue_label(&device->sequencer, queue);
    else if (text && strcmp(text, "AmdFrameBegin") == 0)
        sequencer_take_sign(&device->sequencer, FRAME_LABELLED_BEGIN);
    else if (text && strcmp(text, "AmdFrameEnd") == 0)
        sequencer_take_sign(&device->sequencer, FRAME_LABELLED_END);
    queue_unlock(queue);
    return &device->next;
}

VKAPI_ATTR void VKAPI_CALL layer_QueueBeginDebugUtilsLabelEXT(VkQueue queue, const VkDebugUtilsLabelEXT *label)
{
    const struct device_calls *next = note_queue_label(queue, LABEL_QUEUE_PUSH, label->pLabelName);
    if (next->QueueBeginDebugUtilsLabelEXT)
        next->QueueBeginDebugUtilsLabelEXT(queue, label);
}

VKAPI_ATTR void VKAPI_CALL layer_QueueInsertDebugUtilsLabelEXT(VkQueue queue, const VkDebugUtilsLabelEXT *label)
{
    const struct device_calls *next = note_queue_label(queue, LABEL_INSERT, label->pLabelName);
    if (next->QueueInsertDebugUtilsLabelEXT)
        next->QueueInsertDebugUtilsLabelEXT(queue, label);
}

VKAPI_ATTR void VKAPI_CALL layer_QueueEndDebugUtilsLabelEXT(VkQueue queue)
{
    const struct device_calls *next = note_queue_label(queue, LABEL_POP, NULL);
    if (next->QueueEndDebugUtilsLabelEXT)
        next->QueueEndDebugUtilsLabelEXT(queue);
}
