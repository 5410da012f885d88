/* The labels of VK_EXT_debug_utils and the markers of VK_EXT_debug_marker. What is below may lack any of these. */
#include "layer/device.h"

#define LABEL_INTERCEPT(name, step, type, member)                                              \
    ANCHORED_INTERCEPT(name, (VkCommandBuffer commands, const type *label), (commands, label), \
                       anchoring_label(anchoring, step, label->member), )
#define END_LABEL_INTERCEPT(name) \
    ANCHORED_INTERCEPT(name, (VkCommandBuffer commands), (commands), anchoring_label(anchoring, LABEL_POP, NULL), )

LABEL_INTERCEPT(CmdBeginDebugUtilsLabelEXT, LABEL_PUSH, VkDebugUtilsLabelEXT, pLabelName)
LABEL_INTERCEPT(CmdInsertDebugUtilsLabelEXT, LABEL_INSERT, VkDebugUtilsLabelEXT, pLabelName)
END_LABEL_INTERCEPT(CmdEndDebugUtilsLabelEXT)
LABEL_INTERCEPT(CmdDebugMarkerBeginEXT, LABEL_PUSH, VkDebugMarkerMarkerInfoEXT, pMarkerName)
LABEL_INTERCEPT(CmdDebugMarkerInsertEXT, LABEL_INSERT, VkDebugMarkerMarkerInfoEXT, pMarkerName)
END_LABEL_INTERCEPT(CmdDebugMarkerEndEXT)

/* These are followed while idle too, since one can stay open for the whole run. */
static const struct device_calls *note_queue_label(VkQueue handle, enum label_step step, const char *text)
{
    const struct device *device = device_from(handle);
    struct queue *queue = queue_from(device, handle);
    if (queue && device->sequencer.can_anchor)
        queue_labels_take(&queue->labels, step, text);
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
