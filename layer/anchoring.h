/* Where the anchors go in one recording of one of the program's command buffers.
 *
 * An anchor makes RADV emit the cache flush that it would have merged with later ones, and Vulkan forbids it in some
 * places. So an anchor waits for as long as no draw or dispatch, which the layer does not see, can come next: outside
 * a render pass, until something is bound for dispatches. */
#pragma once

#include "layer/labels.h"

#include <vulkan/vulkan_core.h>

enum pass_state {
    OUTSIDE_PASS,
    IN_PASS,
    IN_PASS_OF_SECONDARIES, /* No anchor may stand here, */
    PASS_SUSPENDED,         /* nor here. */
};

enum name_slot {
    NAME_OF_GRAPHICS,
    NAME_OF_COMPUTE,
    NAME_SLOT_COUNT
};

struct anchoring {
    struct device *device;
    VkCommandBuffer commands;
    bool is_secondary;
    enum pass_state pass;
    bool may_dispatch, may_trace_rays;
    bool has_acted; /* Until then it may lie between a pass that another command buffer suspends and its resumption. */
    bool pass_suspends, pass_resolves;
    enum anchored_call open_call; /* As the stream has it. */

    /* What the stream is yet to be told. */
    bool call_ended;
    text_buffer script;
    uint32_t names[NAME_SLOT_COUNT], anchored_names[NAME_SLOT_COUNT];

    uint32_t tail_script; /* Stands before a suspension, for the labels after it. */
    ARRAY(uint32_t) scripts;
    struct label_stack labels;
};

/* NULL when memory runs out. Destroy it once the command buffer can no longer be submitted; that takes NULL. */
struct anchoring *anchoring_create(struct device *device, VkCommandBuffer commands, bool is_secondary,
                                   bool continues_pass);
void anchoring_destroy(struct anchoring *anchoring);

/* The rest take NULL, for a recording without anchors. */
void anchoring_end_recording(struct anchoring *anchoring);

void anchoring_label(struct anchoring *anchoring, enum label_step step, const char *text);
void anchoring_bind(struct anchoring *anchoring, VkPipelineBindPoint point, uint32_t name_id);

/* Round a call outside which the driver does no work of its own. */
void anchoring_begin_call(struct anchoring *anchoring, enum anchored_call call);
void anchoring_end_call(struct anchoring *anchoring);

/* Round a call that leads into `next`. CALL_NONE: the driver has no work to do for it. */
void anchoring_begin_pass_call(struct anchoring *anchoring, enum anchored_call call, enum pass_state next);
void anchoring_end_pass_call(struct anchoring *anchoring, enum pass_state next);

/* Before secondaries that neither suspend nor resume. */
void anchoring_before_secondaries(struct anchoring *anchoring);
