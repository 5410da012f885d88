#include "pm4/shader_state.h"

#include "gpu/marker.h"
#include "gpu/registers.h"

#include <string.h>

#define LDS_UNIT_BYTES 512u
#define MERGED_SYSTEM_SGPRS 8 /* They come before the user data. */
#define MAX_USER_SGPRS 32
#define RAY_TRAVERSAL_PRIORITY 1u

/* MODE of CB_COLOR_CONTROL. */
enum colour_mode {
    COLOUR_DISABLED = 0,
    COLOUR_ELIMINATE_FAST_CLEAR = 2,
    COLOUR_DECOMPRESS_DCC_FROM_GFX11 = 3,
    COLOUR_DECOMPRESS_FMASK = 5,
    COLOUR_DECOMPRESS_DCC = 6,
};

struct stage_registers {
    uint32_t address_low, address_high;
    uint32_t resources; /* RSRC1, which RSRC2 follows. */
    uint32_t lds_mask;
};

/* Merged stages start at the address of their first half: HS at LS, and GS at ES. */
static struct stage_registers stage_registers(enum gpu_generation generation, enum hardware_stage stage)
{
    static const struct stage_registers gfx9[STAGE_COUNT] = {
        {GFX9_SPI_SHADER_PGM_LO_LS, GFX9_SPI_SHADER_PGM_HI_LS, GFX9_SPI_SHADER_PGM_RSRC1_HS,
         GFX9_SPI_SHADER_PGM_RSRC2_HS__LDS_SIZE},
        {GFX9_SPI_SHADER_PGM_LO_ES, GFX9_SPI_SHADER_PGM_HI_ES, GFX9_SPI_SHADER_PGM_RSRC1_GS,
         GFX9_SPI_SHADER_PGM_RSRC2_GS__LDS_SIZE},
        {GFX9_SPI_SHADER_PGM_LO_VS, GFX9_SPI_SHADER_PGM_HI_VS, GFX9_SPI_SHADER_PGM_RSRC1_VS, 0},
        {GFX9_SPI_SHADER_PGM_LO_PS, GFX9_SPI_SHADER_PGM_HI_PS, GFX9_SPI_SHADER_PGM_RSRC1_PS, 0},
        {GFX9_COMPUTE_PGM_LO, GFX9_COMPUTE_PGM_HI, GFX9_COMPUTE_PGM_RSRC1, GFX9_COMPUTE_PGM_RSRC2__LDS_SIZE},
    };
    static const uint32_t moved[2][2][2] = {
        {{GFX10_SPI_SHADER_PGM_LO_LS, GFX10_SPI_SHADER_PGM_HI_LS},
         {GFX10_SPI_SHADER_PGM_LO_ES, GFX10_SPI_SHADER_PGM_HI_ES}},
        {{GFX12_SPI_SHADER_PGM_LO_LS, GFX12_SPI_SHADER_PGM_HI_LS},
         {GFX12_SPI_SHADER_PGM_LO_ES, GFX12_SPI_SHADER_PGM_HI_ES}},
    };
    struct stage_registers registers = gfx9[stage];
    if (generation >= GPU_GFX10 && stage <= STAGE_GS) {
        registers.address_low = moved[generation >= GPU_GFX12][stage][0];
        registers.address_high = moved[generation >= GPU_GFX12][stage][1];
        if (stage == STAGE_HS)
            registers.lds_mask = GFX10_SPI_SHADER_PGM_RSRC2_HS__LDS_SIZE;
    }
    return registers;
}

static uint32_t sh_index(uint32_t reg)
{
    return (reg - PM4_SH_REGISTERS) / 4;
}

static uint32_t context_index(uint32_t reg)
{
    return (reg - PM4_CONTEXT_REGISTERS) / 4;
}

static uint32_t stages_index(const struct shader_state *state)
{
    return context_index(state->info->generation >= GPU_GFX12 ? GFX12_VGT_SHADER_STAGES_EN : GFX9_VGT_SHADER_STAGES_EN);
}

static uint32_t pixel_control_index(const struct shader_state *state)
{
    return context_index(state->info->generation >= GPU_GFX12 ? GFX12_SPI_PS_IN_CONTROL : GFX9_SPI_PS_IN_CONTROL);
}

void shader_state_init(struct shader_state *state, const struct gpu_info *info)
{
    memset(state, 0, sizeof(*state));
    state->info = info;
    state->epoch = 1;
    state->watched_context[stages_index(state)] = state->watched_context[pixel_control_index(state)] = true;
    for (unsigned stage = 0; stage < STAGE_COUNT; stage++) {
        struct stage_registers registers = stage_registers(info->generation, stage);
        state->watched_sh[sh_index(registers.address_low)] = state->watched_sh[sh_index(registers.address_high)] = true;
        state->watched_sh[sh_index(registers.resources)] = state->watched_sh[sh_index(registers.resources) + 1] = true;
        /* Shaders live at the start of the high addresses, and a shadowed preamble does not say so in every job. */
        state->sh[sh_index(registers.address_high)].value = info->report.high_va_offset >> 40;
    }
    state->watched_sh[sh_index(GFX9_COMPUTE_TMPRING_SIZE)] = true;
    state->watched_context[context_index(GFX9_SPI_TMPRING_SIZE)] = true;
}

static inline void write_register(struct shader_state *state, bool context, uint32_t index, uint32_t value)
{
    if (index >= SHADER_STATE_REGISTERS)
        return;
    (context ? state->context : state->sh)[index] = (struct tracked_register){value, state->epoch};
    if (!(context ? state->watched_context : state->watched_sh)[index])
        return;
    bool compute = !context && index >= sh_index(GFX9_COMPUTE_DISPATCH_INITIATOR);
    state->changed[compute ? PM4_RING_COMPUTE : PM4_RING_GRAPHICS] = true;
}

void shader_state_apply(struct shader_state *state, const uint32_t *packet, uint32_t dwords)
{
    uint32_t opcode = FIELD_OF(PM4_OPCODE, packet[0]);
    switch (opcode) {
    case PM4_SET_SH_REG_PAIRS:
    case PM4_SET_CONTEXT_REG_PAIRS:
        for (uint32_t at = 1; at + 1 < dwords; at += 2)
            write_register(state, opcode == PM4_SET_CONTEXT_REG_PAIRS, packet[at] & 0xffff, packet[at + 1]);
        break;
    case PM4_SET_SH_REG_PAIRS_PACKED:
    case PM4_SET_SH_REG_PAIRS_PACKED_N:
    case PM4_SET_CONTEXT_REG_PAIRS_PACKED:
        for (uint32_t at = 2; at + 2 < dwords; at += 3) {
            write_register(state, opcode == PM4_SET_CONTEXT_REG_PAIRS_PACKED, packet[at] & 0xffff, packet[at + 1]);
            write_register(state, opcode == PM4_SET_CONTEXT_REG_PAIRS_PACKED, packet[at] >> 16, packet[at + 2]);
        }
        break;
    default:
        for (uint32_t at = 2; at < dwords; at++)
            write_register(state, opcode == PM4_SET_CONTEXT_REG, (packet[1] & 0xffff) + at - 2, packet[at]);
    }
}

/* The registers give the largest need among the queue's shaders, not this shader's own. */
static uint32_t scratch_bytes_per_wave(const struct shader_state *state, enum hardware_stage stage)
{
    uint32_t ring = stage == STAGE_CS ? state->sh[sh_index(GFX9_COMPUTE_TMPRING_SIZE)].value
                                      : state->context[context_index(GFX9_SPI_TMPRING_SIZE)].value;
    return FIELD_OF(GFX12_SPI_TMPRING_SIZE__WAVESIZE, ring) * (state->info->generation >= GPU_GFX11 ? 256 : 1024);
}

static void bind_stage(const struct shader_state *state, struct shader_set *shaders, enum hardware_stage stage,
                       enum api_stage api_stage, bool wave32)
{
    struct stage_registers registers = stage_registers(state->info->generation, stage);
    struct tracked_register low = state->sh[sh_index(registers.address_low)];
    if (!low.epoch)
        return;
    uint64_t high = state->sh[sh_index(registers.address_high)].value;
    uint32_t resources1 = state->sh[sh_index(registers.resources)].value;
    uint32_t resources2 = state->sh[sh_index(registers.resources) + 1].value;
    bool rdna = state->info->generation >= GPU_GFX10;
    wave32 &= rdna;

    struct shader_binding *binding = &shaders->stages[stage];
    binding->address = (high << 40 | (uint64_t)low.value << 8) & GPU_ADDRESS_MASK;
    binding->config = (struct shader_config){
        .api_stage = api_stage,
        .vgprs = (FIELD_OF(GFX9_COMPUTE_PGM_RSRC1__VGPRS, resources1) + 1) * (wave32 ? 8 : 4),
        .sgprs = rdna ? state->info->sgpr_granule : (FIELD_OF(GFX9_COMPUTE_PGM_RSRC1__SGPRS, resources1) + 1) * 8,
        .lds_bytes = registers.lds_mask ? FIELD_OF(registers.lds_mask, resources2) * LDS_UNIT_BYTES : 0,
        .wave_size = wave32 ? 32 : 64,
    };
    if (resources2 & GFX9_COMPUTE_PGM_RSRC2__SCRATCH_EN)
        binding->config.scratch_bytes_per_wave = scratch_bytes_per_wave(state, stage);
}

uint32_t shader_state_jump_target(struct shader_state *state, enum hardware_stage stage, uint32_t sgpr)
{
    enum gpu_generation generation = state->info->generation;
    const uint32_t first_registers[STAGE_COUNT] = {GFX10_SPI_SHADER_USER_DATA_HS_0,
                                                   generation == GPU_GFX9 ? GFX9_SPI_SHADER_USER_DATA_ES_0
                                                                          : GFX10_SPI_SHADER_USER_DATA_GS_0,
                                                   GFX9_SPI_SHADER_USER_DATA_VS_0, GFX9_SPI_SHADER_USER_DATA_PS_0};
    uint32_t resources2 = state->sh[sh_index(stage_registers(generation, stage).resources) + 1].value;
    /* The count's top bit lies elsewhere, and a shader that jumps has some user data. */
    uint32_t count = FIELD_OF(GFX9_COMPUTE_PGM_RSRC2__USER_SGPR, resources2);
    uint32_t slot = sgpr - (stage <= STAGE_GS ? MERGED_SYSTEM_SGPRS : 0);
    if (stage == STAGE_CS || slot >= (count ? count : MAX_USER_SGPRS) ||
        state->jump_register_count == STAGE_COUNT * SHADER_MAX_PARTS)
        return 0;
    uint32_t index = sh_index(first_registers[stage]) + slot;
    state->jump_registers[state->jump_register_count++] = index;
    state->watched_sh[index] = true;
    return state->sh[index].value;
}

bool shader_state_runs_mesh(const struct shader_state *state)
{
    return state->info->generation >= GPU_GFX10_3 &&
           (state->context[stages_index(state)].value & GFX11_VGT_SHADER_STAGES_EN__GS_FAST_LAUNCH);
}

static enum colour_mode colour_mode(const struct shader_state *state)
{
    uint32_t reg = state->info->generation >= GPU_GFX12 ? GFX12_CB_COLOR_CONTROL : GFX9_CB_COLOR_CONTROL;
    return FIELD_OF(GFX9_CB_COLOR_CONTROL__MODE, state->context[context_index(reg)].value);
}

bool shader_state_writes_colour(const struct shader_state *state)
{
    return colour_mode(state) != COLOUR_DISABLED;
}

uint32_t shader_state_transition(const struct shader_state *state)
{
    enum gpu_generation generation = state->info->generation;
    enum colour_mode mode = colour_mode(state);
    uint32_t expands =
        GFX9_DB_RENDER_CONTROL__DEPTH_COMPRESS_DISABLE | GFX9_DB_RENDER_CONTROL__STENCIL_COMPRESS_DISABLE;
    uint32_t tests = GFX9_DB_DEPTH_CONTROL__Z_ENABLE | GFX9_DB_DEPTH_CONTROL__STENCIL_ENABLE;
    /* Its compression is the same in every layout. */
    if (generation >= GPU_GFX12)
        return 0;
    /* Any draw to an uncompressed depth image has those bits, but an expansion writes and tests nothing. */
    if ((state->context[context_index(GFX9_DB_RENDER_CONTROL)].value & expands) && mode == COLOUR_DISABLED &&
        !(state->context[context_index(GFX9_DB_DEPTH_CONTROL)].value & tests))
        return TRANSITION_EXPAND_DEPTH;
    if (mode == (generation >= GPU_GFX11 ? COLOUR_DECOMPRESS_DCC_FROM_GFX11 : COLOUR_DECOMPRESS_DCC))
        return TRANSITION_DECOMPRESS_DCC;
    if (mode == COLOUR_DECOMPRESS_FMASK)
        return TRANSITION_DECOMPRESS_FMASK;
    return mode == COLOUR_ELIMINATE_FAST_CLEAR ? TRANSITION_ELIMINATE_FAST_CLEAR : 0;
}

/* No register turns the pixel shader off. RADV writes all the stages of a pipeline together, so one that was written
 * before the last geometry stage belongs to an earlier pipeline. A prolog alone changes only that stage's address,
 * and culling alone only its RSRC2. */
static bool pixel_shader_is_current(const struct shader_state *state, enum hardware_stage last_geometry_stage)
{
    struct stage_registers registers = stage_registers(state->info->generation, last_geometry_stage);
    uint32_t pixel_epoch = state->sh[sh_index(GFX9_SPI_SHADER_PGM_LO_PS)].epoch;
    return pixel_epoch >= state->sh[sh_index(registers.address_low)].epoch ||
           pixel_epoch >= state->sh[sh_index(registers.resources) + 1].epoch;
}

void shader_state_for_draw(struct shader_state *state, struct shader_set *shaders)
{
    uint32_t stages = state->context[stages_index(state)].value;
    bool tessellation = stages & GFX9_VGT_SHADER_STAGES_EN__HS_EN;
    bool geometry = stages & GFX9_VGT_SHADER_STAGES_EN__GS_EN;
    bool ngg = state->info->generation >= GPU_GFX11 || (stages & GFX10_VGT_SHADER_STAGES_EN__PRIMGEN_EN);
    enum api_stage last = shader_state_runs_mesh(state) ? API_STAGE_MESH
                          : geometry                    ? API_STAGE_GEOMETRY
                          : tessellation                ? API_STAGE_DOMAIN
                                                        : API_STAGE_VERTEX;

    while (state->jump_register_count)
        state->watched_sh[state->jump_registers[--state->jump_register_count]] = false;
    *shaders = (struct shader_set){0};
    if (tessellation)
        bind_stage(state, shaders, STAGE_HS, API_STAGE_HULL, stages & GFX10_VGT_SHADER_STAGES_EN__HS_W32_EN);
    if (geometry || ngg)
        bind_stage(state, shaders, STAGE_GS, last, stages & GFX10_VGT_SHADER_STAGES_EN__GS_W32_EN);
    if (!ngg)
        bind_stage(state, shaders, STAGE_VS, geometry ? API_STAGE_NONE : last,
                   stages & GFX10_VGT_SHADER_STAGES_EN__VS_W32_EN);
    bind_stage(state, shaders, STAGE_PS, API_STAGE_PIXEL,
               state->context[pixel_control_index(state)].value & GFX10_SPI_PS_IN_CONTROL__PS_W32_EN);
    state->earlier_pixel_shader = shaders->stages[STAGE_PS];
    if (!pixel_shader_is_current(state, ngg ? STAGE_GS : STAGE_VS))
        shaders->stages[STAGE_PS] = (struct shader_binding){0};
    state->changed[PM4_RING_GRAPHICS] = false;
    state->epoch++;
}

struct shader_binding shader_state_pixel_behind_prolog(const struct shader_state *state)
{
    uint32_t pixel_epoch = state->sh[sh_index(GFX9_SPI_SHADER_PGM_LO_PS)].epoch;
    bool is_current = state->jump_register_count > 0;
    for (uint32_t i = 0; i < state->jump_register_count; i++)
        is_current &= state->sh[state->jump_registers[i]].epoch <= pixel_epoch;
    return is_current ? state->earlier_pixel_shader : (struct shader_binding){0};
}

void shader_state_for_dispatch(struct shader_state *state, enum api_stage stage, uint32_t initiator,
                               struct shader_set *shaders)
{
    *shaders = (struct shader_set){0};
    bind_stage(state, shaders, STAGE_CS, stage, initiator & GFX10_COMPUTE_DISPATCH_INITIATOR__CS_W32_EN);
    state->changed[PM4_RING_COMPUTE] = false;
    state->epoch++;
}

/* The prolog's last user registers are, in RADV 25.0, the tables (2), the traversal shader (2), the launch size (2) and
 * the stack (1). In 26.1 the traversal shader takes one, before the tables. A pipeline with no such shader writes none.
 */
uint32_t shader_state_ray_traversal(const struct shader_state *state)
{
    uint32_t count = FIELD_OF(GFX9_COMPUTE_PGM_RSRC2__USER_SGPR, state->sh[sh_index(GFX9_COMPUTE_PGM_RSRC2)].value);
    if (count < 7)
        return 0;
    const struct tracked_register *end = &state->sh[sh_index(GFX9_COMPUTE_USER_DATA_0) + count];
    /* Only 25.0 has a priority in the low bits; the tables' address is aligned. */
    const struct tracked_register *low = end[-5].value & RAY_TRAVERSAL_PRIORITY ? &end[-5] : &end[-6];
    return low->epoch >= state->sh[sh_index(GFX9_COMPUTE_PGM_LO)].epoch ? low->value : 0;
}

void shader_state_dispatch_size(const struct shader_state *state, const uint32_t *packet, uint32_t size[3])
{
    uint32_t initiator = packet[4];
    for (unsigned axis = 0; axis < 3; axis++) {
        /* The packet says where the dispatch ends. */
        size[axis] = packet[1 + axis];
        if (!(initiator & GFX9_COMPUTE_DISPATCH_INITIATOR__FORCE_START_AT_000))
            size[axis] -= state->sh[sh_index(GFX9_COMPUTE_START_X) + axis].value;
        uint32_t threads = state->sh[sh_index(GFX9_COMPUTE_NUM_THREAD_X) + axis].value;
        if (size[axis] && (initiator & GFX9_COMPUTE_DISPATCH_INITIATOR__PARTIAL_TG_EN))
            size[axis] = (size[axis] - 1) * FIELD_OF(GFX12_COMPUTE_NUM_THREAD_X__NUM_THREAD_FULL, threads) +
                         FIELD_OF(GFX9_COMPUTE_NUM_THREAD_X__NUM_THREAD_PARTIAL, threads);
    }
}
