#include "pm4/flush.h"

#include "gpu/marker.h"
#include "gpu/registers.h"
#include "pm4/packet.h"

/* Where a packet's control word has each cache. 0: it cannot name that one. */
struct cache_bits {
    uint32_t instructions, scalars, vectors, level1, level2_invalidate, level2_write_back;
};

static const struct cache_bits gfx9_acquire = {
    GFX9_CP_COHER_CNTL__SH_ICACHE_ACTION_ENA, GFX9_CP_COHER_CNTL__SH_KCACHE_ACTION_ENA,
    /* RADV counts a write-back of L2 as an invalidation of the vector cache too. */
    GFX9_CP_COHER_CNTL__TCL1_ACTION_ENA | GFX9_CP_COHER_CNTL__TC_WB_ACTION_ENA, 0, GFX9_CP_COHER_CNTL__TC_ACTION_ENA,
    GFX9_CP_COHER_CNTL__TC_WB_ACTION_ENA};
static const struct cache_bits gfx10_acquire = {GCR_GLI_INVALIDATE, GCR_GLK_INVALIDATE, GCR_GLV_INVALIDATE,
                                                GCR_GL1_INVALIDATE, GCR_GL2_INVALIDATE, GCR_GL2_WRITE_BACK};
/* Without its write-back bit, a GFX9 release acts on metadata only. */
static const struct cache_bits gfx9_release = {.level2_invalidate = 1u << 15};
static const struct cache_bits gfx10_release = {0, 1u << 30, 1u << 14, 1u << 15, 1u << 20, 1u << 21};

static uint32_t cache_flags(const struct cache_bits *bits, uint32_t control)
{
    uint32_t level2 = control & bits->level2_invalidate   ? BARRIER_INVALIDATE_L2
                      : control & bits->level2_write_back ? BARRIER_FLUSH_L2
                                                          : 0;
    return level2 | (control & bits->instructions ? BARRIER_INVALIDATE_INSTRUCTIONS : 0) |
           (control & bits->scalars ? BARRIER_INVALIDATE_SCALARS : 0) |
           (control & bits->vectors ? BARRIER_INVALIDATE_VECTORS : 0) |
           (control & bits->level1 ? BARRIER_INVALIDATE_L1 : 0);
}

static uint32_t event_flags(uint32_t control)
{
    switch (FIELD_OF(PM4_EVENT_TYPE, control)) {
    case PM4_EVENT_CS_PARTIAL_FLUSH:
        return BARRIER_WAIT_FOR_COMPUTE;
    case PM4_EVENT_VS_PARTIAL_FLUSH:
        return BARRIER_WAIT_FOR_VERTICES;
    case PM4_EVENT_PS_PARTIAL_FLUSH:
        return BARRIER_WAIT_FOR_PIXELS;
    case PM4_EVENT_FLUSH_COLOUR_METADATA:
    case PM4_EVENT_FLUSH_COLOUR:
        return BARRIER_COLOUR_CACHE;
    case PM4_EVENT_FLUSH_DEPTH_METADATA:
    case PM4_EVENT_FLUSH_DEPTH:
        return BARRIER_DEPTH_CACHE;
    case PM4_EVENT_FLUSH_COLOUR_AND_DEPTH:
        return BARRIER_COLOUR_CACHE | BARRIER_DEPTH_CACHE;
    default:
        return 0;
    }
}

uint32_t flush_flags_of(enum gpu_generation generation, const uint32_t *packet)
{
    bool gfx9 = generation == GPU_GFX9;
    switch (FIELD_OF(PM4_OPCODE, packet[0])) {
    case PM4_PFP_SYNC_ME:
        return BARRIER_SYNC_PREFETCH;
    case PM4_EVENT_WRITE:
        return event_flags(packet[1]);
    case PM4_RELEASE_MEM:
        return event_flags(packet[1]) | cache_flags(gfx9 ? &gfx9_release : &gfx10_release, packet[1]);
    case PM4_ACQUIRE_MEM:
        if (gfx9)
            return cache_flags(&gfx9_acquire, packet[1]);
        return pm4_packet_dwords(packet[0]) == 8 ? cache_flags(&gfx10_acquire, packet[7]) : 0;
    default:
        return 0;
    }
}
