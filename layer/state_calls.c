/* The calls that RGP has a marker for and that start no work. There are several for each draw, so they are intercepted
 * only under STATE_CALLS. */
#include "layer/device.h"

#define WITH_COMMANDS(...) (VkCommandBuffer commands, __VA_ARGS__)
#define ON_COMMANDS(...) (commands, __VA_ARGS__)
#define STATE_INTERCEPT(name, api, parameters, arguments) \
    ANCHORED_INTERCEPT(name, WITH_COMMANDS parameters, ON_COMMANDS arguments, , anchoring_state_call(anchoring, api))

STATE_INTERCEPT(CmdBindDescriptorSets, API_BIND_DESCRIPTORS,
                (VkPipelineBindPoint point, VkPipelineLayout layout, uint32_t first, uint32_t count,
                 const VkDescriptorSet *sets, uint32_t offset_count, const uint32_t *offsets),
                (point, layout, first, count, sets, offset_count, offsets))
STATE_INTERCEPT(CmdBindIndexBuffer, API_BIND_INDICES, (VkBuffer buffer, VkDeviceSize offset, VkIndexType type),
                (buffer, offset, type))
STATE_INTERCEPT(CmdBindVertexBuffers, API_BIND_VERTICES,
                (uint32_t first, uint32_t count, const VkBuffer *buffers, const VkDeviceSize *offsets),
                (first, count, buffers, offsets))
STATE_INTERCEPT(CmdBeginQuery, API_BEGIN_QUERY, (VkQueryPool pool, uint32_t query, VkQueryControlFlags flags),
                (pool, query, flags))
STATE_INTERCEPT(CmdEndQuery, API_END_QUERY, (VkQueryPool pool, uint32_t query), (pool, query))
STATE_INTERCEPT(CmdPushConstants, API_PUSH_CONSTANTS,
                (VkPipelineLayout layout, VkShaderStageFlags stages, uint32_t offset, uint32_t size,
                 const void *values),
                (layout, stages, offset, size, values))
STATE_INTERCEPT(CmdSetViewport, API_SET_VIEWPORT, (uint32_t first, uint32_t count, const VkViewport *viewports),
                (first, count, viewports))
STATE_INTERCEPT(CmdSetScissor, API_SET_SCISSOR, (uint32_t first, uint32_t count, const VkRect2D *scissors),
                (first, count, scissors))
STATE_INTERCEPT(CmdSetLineWidth, API_SET_LINE_WIDTH, (float width), (width))
STATE_INTERCEPT(CmdSetDepthBias, API_SET_DEPTH_BIAS, (float constant, float clamp, float slope),
                (constant, clamp, slope))
STATE_INTERCEPT(CmdSetBlendConstants, API_SET_BLEND_CONSTANTS, (const float constants[4]), (constants))
STATE_INTERCEPT(CmdSetDepthBounds, API_SET_DEPTH_BOUNDS, (float least, float most), (least, most))

#define STRIDED_VERTICES_INTERCEPT(name)                                                                   \
    STATE_INTERCEPT(name, API_BIND_VERTICES,                                                               \
                    (uint32_t first, uint32_t count, const VkBuffer *buffers, const VkDeviceSize *offsets, \
                     const VkDeviceSize *sizes, const VkDeviceSize *strides),                              \
                    (first, count, buffers, offsets, sizes, strides))
#define TIMESTAMP_INTERCEPT(name, stage_type)                                                        \
    STATE_INTERCEPT(name, API_WRITE_TIMESTAMP, (stage_type stage, VkQueryPool pool, uint32_t query), \
                    (stage, pool, query))
#define STENCIL_INTERCEPT(name, api) \
    STATE_INTERCEPT(name, api, (VkStencilFaceFlags faces, uint32_t value), (faces, value))

STRIDED_VERTICES_INTERCEPT(CmdBindVertexBuffers2)
STRIDED_VERTICES_INTERCEPT(CmdBindVertexBuffers2EXT)
TIMESTAMP_INTERCEPT(CmdWriteTimestamp, VkPipelineStageFlagBits)
TIMESTAMP_INTERCEPT(CmdWriteTimestamp2, VkPipelineStageFlags2)
TIMESTAMP_INTERCEPT(CmdWriteTimestamp2KHR, VkPipelineStageFlags2)
STENCIL_INTERCEPT(CmdSetStencilCompareMask, API_SET_STENCIL_COMPARE_MASK)
STENCIL_INTERCEPT(CmdSetStencilWriteMask, API_SET_STENCIL_WRITE_MASK)
STENCIL_INTERCEPT(CmdSetStencilReference, API_SET_STENCIL_REFERENCE)
