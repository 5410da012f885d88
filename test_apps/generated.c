#include "test_apps/check.h"
#include "test_apps/pipelines.h"
#include "test_apps/side_kinds.h"

#include <string.h>

#define GENERATED_COMMANDS_INFO 1000572004
#define LAYOUT_CREATE_INFO 1000572006
#define LAYOUT_TOKEN 1000572007
#define PIPELINE_INFO 1000572013
#define TOKEN_IS_DISPATCH 9

#define SCRATCH_BYTES 65536
#define TRAILER_BYTES 32
#define NOP 0xffff1000u
#define CHAIN 0xc0023f00u
#define CHAIN_FLAGS 0x00900000u

struct layout_token {
    VkStructureType type;
    const void *next;
    uint32_t token_type;
    const void *data;
    uint32_t offset;
};

struct layout_create_info {
    VkStructureType type;
    const void *next;
    VkFlags flags, stages;
    uint32_t stride;
    VkPipelineLayout pipeline_layout;
    uint32_t token_count;
    const struct layout_token *tokens;
};

struct pipeline_info {
    VkStructureType type;
    const void *next;
    VkPipeline pipeline;
};

struct generated_info {
    VkStructureType type;
    const void *next;
    VkFlags stages;
    uint64_t execution_set, layout;
    VkDeviceAddress input, input_bytes, scratch, scratch_bytes;
    uint32_t most_sequences;
    VkDeviceAddress sequence_count;
    uint32_t most_draws;
};

typedef VkResult (*PFN_CreateIndirectCommandsLayout)(VkDevice, const struct layout_create_info *, const void *,
                                                     uint64_t *);
typedef void (*PFN_DestroyIndirectCommandsLayout)(VkDevice, uint64_t, const void *);
typedef void (*PFN_CmdExecuteGeneratedCommands)(VkCommandBuffer, VkBool32, const struct generated_info *);

/* The simulator runs no shader, so this writes what RADV's would for no commands: a trailer of NOPs at the start, and
 * wherever the commands may begin, a chain to it. */
static void fill_scratch(const struct device *device, const struct buffer *memory, VkDeviceAddress scratch)
{
    const uint32_t empty[] = {NOP, NOP, NOP, NOP, CHAIN, scratch, scratch >> 32, CHAIN_FLAGS | TRAILER_BYTES / 4};
    char *mapped;
    VK_CHECK(vkMapMemory, device->handle, memory->memory, 0, VK_WHOLE_SIZE, 0, (void **)&mapped);
    for (size_t at = SCRATCH_BYTES / 2; at < SCRATCH_BYTES; at += sizeof(empty))
        memcpy(mapped + at, empty, sizeof(empty));
    vkUnmapMemory(device->handle, memory->memory);
}

/* With a count of zero the graphics ring skips the call to the commands. */
static void run(const struct device *device, VkCommandBuffer commands, enum queue_role role)
{
    static const char zeros[SCRATCH_BYTES];
    struct buffer memory;
    buffer_init(&memory, device, VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT, zeros,
                sizeof(zeros));
    VkDeviceAddress address = buffer_address(&memory, device);
    fill_scratch(device, &memory, address + SCRATCH_BYTES / 2);
    struct fill_pipeline fill;
    fill_pipeline_init(&fill, device, FILL_SHADER);
    struct layout_token token = {.type = LAYOUT_TOKEN, .token_type = TOKEN_IS_DISPATCH};
    struct layout_create_info layout = {
        LAYOUT_CREATE_INFO, NULL, 0,     VK_SHADER_STAGE_COMPUTE_BIT, sizeof(VkDispatchIndirectCommand),
        fill.layout,        1,    &token};
    struct pipeline_info pipeline = {PIPELINE_INFO, NULL, fill.handle};
    struct generated_info info = {
        .type = GENERATED_COMMANDS_INFO,
        .next = &pipeline,
        .stages = VK_SHADER_STAGE_COMPUTE_BIT,
        .input = address,
        .input_bytes = layout.stride,
        .scratch = address + SCRATCH_BYTES / 2,
        .scratch_bytes = SCRATCH_BYTES / 2,
        .most_sequences = 1,
        .sequence_count = address,
    };
    VK_CHECK(NEWER_CALL(device, CreateIndirectCommandsLayout), device->handle, &layout, NULL, &info.layout);

    commands_begin(commands);
    fill_pipeline_dispatch(&fill, commands);
    NEWER_CALL(device, CmdExecuteGeneratedCommands)(commands, false, &info);
    fill_pipeline_dispatch(&fill, commands);
    commands_run_on(device, role, commands);

    NEWER_CALL(device, DestroyIndirectCommandsLayout)(device->handle, info.layout, NULL);
    fill_pipeline_finish(&fill, device);
    buffer_finish(&memory, device);
}

void run_generated_commands(const struct device *device, VkCommandBuffer commands)
{
    run(device, commands, QUEUE_MAIN);
}

void run_generated_compute_commands(const struct device *device, VkCommandBuffer commands)
{
    commands_allocate(device, QUEUE_ASYNC_COMPUTE, 1, &commands);
    run(device, commands, QUEUE_ASYNC_COMPUTE);
}
