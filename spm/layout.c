/* For RADV's set this gives RADV 26.1's selects and muxsel RAM, but for the differences in docs/counters.md. */
#include "spm/layout.h"

#include "gpu/registers.h"

#include <stdlib.h>

#define MAX_SITES (GPU_MAX_ENGINES * GPU_MAX_ARRAYS * 32)
#define MAX_SLOTS 32
#define TIMESTAMP_VALUES 4
#define RADV_INTERVAL_CLOCKS 4096
#define NAVI1_WGPS_ABOVE_SPI 3

/* The least that any generation's RAMs and size fields hold. */
#define MAX_SAMPLE_LINES 255
#define MAX_ENGINE_LINES 64
#define MAX_GLOBAL_LINES(generation) ((generation) >= GPU_GFX11 ? 128 : 32)

enum mode {
    MODE_16_CLAMPED = 1,
    MODE_16_LEVEL,
    MODE_32_CLAMPED,
    MODE_32_LEVEL,
};

/* One instance of a block. */
struct site {
    uint8_t engine, array, index;
};

struct sites {
    struct site items[MAX_SITES];
    unsigned count;
};

struct builder {
    struct spm_layout *layout;
    const struct gpu_info *info;
    const struct spm_request *request;
    uint8_t slots[SPM_MAX_EVENTS];
    uint32_t used[COUNTER_GLOBAL_SEGMENT + 1][2]; /* Values in each segment's even and odd lines. */
    ARRAY(struct counter_select) selects;
};

static struct spm_block block_of(const struct builder *builder, unsigned event)
{
    return spm_block_of(builder->request->events[event]->block, builder->request->family);
}

/* Each WGP goes by the number of its first CU. */
static uint32_t wgp_mask(uint32_t cu_mask)
{
    return (cu_mask | cu_mask >> 1) & 0x55555555u;
}

static void add_sites(struct sites *sites, unsigned engine, unsigned array, uint32_t mask)
{
    for (; mask; mask &= mask - 1)
        sites->items[sites->count++] = (struct site){engine, array, __builtin_ctz(mask)};
}

static void list_sites(struct sites *sites, const struct gpu_info *info, enum spm_scope scope)
{
    uint64_t l2_blocks = info->report.num_tcc_blocks < 32 ? info->report.num_tcc_blocks : 32;
    sites->count = 0;
    if (scope <= SPM_PER_L2_BLOCK) {
        uint32_t working = ((1ull << l2_blocks) - 1) & ~info->report.tcc_disabled_mask;
        add_sites(sites, COUNTER_GLOBAL_SEGMENT, 0, scope == SPM_PER_CHIP ? 1 : working);
        return;
    }
    for (unsigned engine = 0; engine < info->engine_count; engine++) {
        if (scope == SPM_PER_ENGINE)
            add_sites(sites, engine, 0, info->cu_mask[engine][0] || info->cu_mask[engine][1]);
        for (unsigned array = 0; array < GPU_MAX_ARRAYS; array++) {
            uint32_t cus = info->cu_mask[engine][array];
            if (cus && scope != SPM_PER_ENGINE)
                add_sites(sites, engine, array, scope == SPM_PER_CU ? cus : scope == SPM_PER_WGP ? wgp_mask(cus) : 0xf);
        }
    }
}

/* False if the block runs out of slots, which it cannot without `widen`. */
static bool assign_slots(struct builder *builder, enum spm_block_id id, bool widen)
{
    struct spm_block block = spm_block_of(id, builder->request->family);
    unsigned next = 0;
    bool any_wide = false;
    for (unsigned event = 0; event < builder->request->event_count; event++) {
        if (builder->request->events[event]->block != id)
            continue;
        /* RADV's events stay within 16 bits at RADV's interval. They come first. */
        bool wide = widen && (event >= builder->request->default_count ||
                              builder->layout->program.interval_clocks > RADV_INTERVAL_CLOCKS);
        unsigned alignment = block.kind == SPM_SELECT_MODULE ? 4 : 2;
        if (wide && !any_wide)
            next = (next + alignment - 1) / alignment * alignment;
        any_wide |= wide;
        builder->slots[event] = next;
        builder->layout->columns[event].wide = wide;
        builder->layout->columns[event].can_clamp = !wide && block.kind != SPM_SELECT_WIRE;
        next += wide || block.kind == SPM_SELECT_WIRE ? 2 : 1;
    }
    return next <= block.slots;
}

/* The sequencer's levels rise and fall, so they must be neither clamped nor reset at each sample. */
static enum mode mode_of(const struct builder *builder, unsigned event)
{
    bool is_level =
        block_of(builder, event).kind != SPM_SELECT_MODULE && strstr(builder->request->events[event]->name, "LEVEL");
    return (builder->layout->columns[event].can_clamp ? MODE_16_CLAMPED : MODE_32_CLAMPED) + is_level;
}

/* Fills in the writes that every instance of the block gets, and returns their number. */
static unsigned block_selects(const struct builder *builder, enum spm_block_id id, struct counter_select *selects)
{
    struct spm_block block = spm_block_of(id, builder->request->family);
    uint32_t values[MAX_SLOTS] = {0};
    unsigned count = 0;
    for (unsigned event = 0; event < builder->request->event_count; event++) {
        if (builder->request->events[event]->block != id)
            continue;
        unsigned slot = builder->slots[event], number = builder->request->events[event]->number;
        uint32_t mode = FIELD(GFX10_SQ_PERFCOUNTER0_SELECT__SPM_MODE, mode_of(builder, event));
        if (block.kind == SPM_SELECT_MODULE) {
            values[slot / 2] |= slot % 2 ? FIELD(GFX10_TCP_PERFCOUNTER0_SELECT__PERF_SEL1, number) : number;
            values[slot / 4 * 2] |= mode;
            count = slot / 4 * 2 + 2;
        } else if (block.kind == SPM_SELECT_WIRE) {
            values[slot / 2] = number | mode | (id == SPM_SQ ? GFX10_SQ_PERFCOUNTER0_SELECT__SQC_BANK_MASK : 0);
            count = slot / 2 + 1;
        } else {
            values[slot] = number | mode;
            count = slot + 1 + builder->layout->columns[event].wide;
        }
    }
    for (unsigned i = 0; i < count; i++) {
        bool paired = block.kind == SPM_SELECT_MODULE;
        uint32_t first = paired && i % 2 ? block.select1 : block.select;
        selects[i] = (struct counter_select){0, first + (paired ? i / 2 : i) * block.select_stride, values[i]};
    }
    return count;
}

/* Two bits for the block in the WGP, three for the WGP, and one for the side of the SPI. Only GFX10.1 uses both sides.
 */
static uint32_t cu_instance(enum gpu_generation generation, unsigned cu)
{
    bool below_spi = generation == GPU_GFX10 && cu / 2 >= NAVI1_WGPS_ABOVE_SPI;
    return cu % 2 | (cu / 2 - (below_spi ? NAVI1_WGPS_ABOVE_SPI : 0)) << 2 | below_spi << 5;
}

static uint32_t grbm_index(enum gpu_generation generation, enum spm_scope scope, struct site site)
{
    uint32_t engine = FIELD(GFX9_GRBM_GFX_INDEX__SE_INDEX, site.engine);
    if (scope <= SPM_PER_L2_BLOCK)
        return GFX9_GRBM_GFX_INDEX__SE_BROADCAST_WRITES | GFX9_GRBM_GFX_INDEX__SH_BROADCAST_WRITES | site.index;
    if (scope == SPM_PER_ENGINE)
        return engine | GFX9_GRBM_GFX_INDEX__SH_BROADCAST_WRITES | GFX9_GRBM_GFX_INDEX__INSTANCE_BROADCAST_WRITES;
    uint32_t instance = scope == SPM_PER_L1_QUARTER ? site.index : cu_instance(generation, site.index);
    return engine | FIELD(GFX9_GRBM_GFX_INDEX__SH_INDEX, site.array) | instance;
}

static bool add_block(struct builder *builder, enum spm_block_id id)
{
    if (!assign_slots(builder, id, true))
        assign_slots(builder, id, false);
    struct counter_select selects[MAX_SLOTS];
    unsigned count = block_selects(builder, id, selects);
    enum spm_scope scope = spm_block_of(id, builder->request->family).scope;
    struct sites sites;
    list_sites(&sites, builder->info, scope);
    for (unsigned site = 0; site < sites.count; site++) {
        for (unsigned i = 0; i < count; i++) {
            selects[i].grbm_index = grbm_index(builder->info->generation, scope, sites.items[site]);
            if (!ARRAY_PUSH(&builder->selects, selects[i]))
                return false;
        }
    }
    return true;
}

/* The sequencer's first, then the others as their events come. */
static bool add_blocks(struct builder *builder)
{
    uint32_t added = 0;
    for (unsigned pass = 0; pass < 2; pass++) {
        for (unsigned event = 0; event < builder->request->event_count; event++) {
            enum spm_block_id id = builder->request->events[event]->block;
            if ((added >> id & 1) || (pass == 0 && block_of(builder, event).kind == SPM_SELECT_MODULE))
                continue;
            added |= 1u << id;
            if (!add_block(builder, id))
                return false;
        }
    }
    return true;
}

static uint16_t muxsel_of(enum gpu_generation generation, unsigned block, struct site site, unsigned slot)
{
    if (generation >= GPU_GFX11)
        return slot | site.index << 5 | site.array << 10 | block << 11;
    return slot | block << 6 | site.array << 10 | site.index << 11;
}

/* Even slots go in a segment's even lines, and odd ones in its odd lines. Without a RAM this only counts. */
static uint16_t place(struct builder *builder, unsigned segment, bool odd, uint16_t muxsel)
{
    struct pm4_counters *program = &builder->layout->program;
    uint32_t index = builder->used[segment][odd]++;
    uint32_t line = program->segments[segment].first_line + index / COUNTER_LINE_VALUES * 2 + odd;
    uint32_t offset = line * COUNTER_LINE_VALUES + index % COUNTER_LINE_VALUES;
    if (program->muxsel)
        program->muxsel[offset] = muxsel;
    return offset;
}

static bool place_all(struct builder *builder)
{
    enum gpu_generation generation = builder->info->generation;
    struct spm_layout *layout = builder->layout;
    memset(builder->used, 0, sizeof(builder->used));
    layout->places.count = 0;
    for (unsigned i = 0; i < TIMESTAMP_VALUES; i++)
        place(builder, COUNTER_GLOBAL_SEGMENT, false, generation >= GPU_GFX11 ? 0xf840 + i : 0xf0f0);

    for (unsigned event = 0; event < builder->request->event_count; event++) {
        struct spm_block block = block_of(builder, event);
        struct spm_column *column = &layout->columns[event];
        struct sites sites;
        list_sites(&sites, builder->info, block.scope);
        column->first_place = layout->places.count;
        for (const struct site *site = sites.items; site < sites.items + sites.count; site++) {
            uint16_t muxsel = muxsel_of(generation, block.muxsel_id, *site, builder->slots[event]);
            struct spm_place found = {.low = place(builder, site->engine, builder->slots[event] % 2, muxsel)};
            if (column->wide)
                found.high = place(builder, site->engine, true, muxsel + 1);
            if (!ARRAY_PUSH(&layout->places, found))
                return false;
        }
        column->place_count = layout->places.count - column->first_place;
    }
    return true;
}

static uint32_t lines_needed(const uint32_t used[2])
{
    uint32_t even = (used[0] + COUNTER_LINE_VALUES - 1) / COUNTER_LINE_VALUES;
    uint32_t odd = (used[1] + COUNTER_LINE_VALUES - 1) / COUNTER_LINE_VALUES;
    return even > odd ? 2 * even - 1 : 2 * odd;
}

/* The global segment comes first. From GFX11 every engine, harvested or not, takes as many lines as the largest. */
static bool size_segments(struct builder *builder)
{
    struct pm4_counters *program = &builder->layout->program;
    uint32_t global_lines = lines_needed(builder->used[COUNTER_GLOBAL_SEGMENT]), most_lines = 0;
    for (unsigned engine = 0; engine < builder->info->engine_count; engine++) {
        uint32_t lines = program->segments[engine].line_count = lines_needed(builder->used[engine]);
        most_lines = lines > most_lines ? lines : most_lines;
    }
    program->sample_lines = program->segments[COUNTER_GLOBAL_SEGMENT].line_count = global_lines;
    for (unsigned engine = 0; engine < builder->info->engine_count; engine++) {
        struct counter_segment *segment = &program->segments[engine];
        segment->first_line = program->sample_lines;
        if (builder->info->generation >= GPU_GFX11 && segment->line_count)
            segment->line_count = most_lines;
        program->sample_lines += builder->info->generation >= GPU_GFX11 ? most_lines : segment->line_count;
    }
    return global_lines <= MAX_GLOBAL_LINES(builder->info->generation) && most_lines <= MAX_ENGINE_LINES &&
           program->sample_lines <= MAX_SAMPLE_LINES;
}

bool spm_layout_init(struct spm_layout *layout, const struct gpu_info *info, const struct spm_request *request,
                     uint32_t interval_clocks, struct problem *problem)
{
    bool gfx11 = info->generation == GPU_GFX11 || info->generation == GPU_GFX11_5;
    *layout = (struct spm_layout){
        .program.interval_clocks = interval_clocks,
        .pointer_unit_bytes = gfx11 ? COUNTER_LINE_BYTES : 1,
    };
    for (unsigned engine = 0; engine < info->engine_count; engine++)
        for (unsigned array = 0; array < GPU_MAX_ARRAYS; array++)
            layout->simd_count += __builtin_popcount(info->cu_mask[engine][array]) * info->simds_per_cu;

    struct builder builder = {.layout = layout, .info = info, .request = request};
    bool has_memory = add_blocks(&builder) && place_all(&builder);
    layout->program.selects = builder.selects.items;
    layout->program.select_count = builder.selects.count;
    if (!has_memory)
        return problem_no_memory(problem);
    if (!size_segments(&builder)) {
        problem_set(problem, "the counters have more instances than the muxsel RAM holds");
        return problem_advise(problem, "ask for fewer in " SETTING_PREFIX "COUNTERS");
    }
    layout->program.muxsel = calloc(layout->program.sample_lines, COUNTER_LINE_BYTES);
    return (layout->program.muxsel && place_all(&builder)) || problem_no_memory(problem);
}

void spm_layout_finish(struct spm_layout *layout)
{
    free(layout->program.muxsel);
    free(layout->program.selects);
    free(layout->places.items);
    *layout = (struct spm_layout){0};
}

void spm_layout_set_ring(struct spm_layout *layout, uint64_t address, uint32_t size_bytes)
{
    layout->program.ring_address = address;
    layout->program.ring_bytes = size_bytes - (size_bytes - COUNTER_LINE_BYTES) % spm_sample_bytes(layout);
}
