/* The encoding of PM4 type-3 packets. Numbers: Mesa 26.1.6, sid.h and the packet tables beside it. */
#pragma once

#include "gpu/field.h"

#include <stdbool.h>

enum pm4_ring {
    PM4_RING_GRAPHICS,
    PM4_RING_COMPUTE,
};

enum pm4_opcode {
    PM4_NOP = 0x10,
    PM4_SET_BASE = 0x11,
    PM4_CLEAR_STATE = 0x12,
    PM4_INDEX_BUFFER_SIZE = 0x13,
    PM4_DISPATCH_DIRECT = 0x15,
    PM4_DISPATCH_INDIRECT = 0x16,
    PM4_ATOMIC_MEM = 0x1e,
    PM4_SET_PREDICATION = 0x20,
    PM4_COND_EXEC = 0x22,
    PM4_PRED_EXEC = 0x23,
    PM4_DRAW_INDIRECT = 0x24,
    PM4_DRAW_INDEX_INDIRECT = 0x25,
    PM4_INDEX_BASE = 0x26,
    PM4_DRAW_INDEX_2 = 0x27,
    PM4_CONTEXT_CONTROL = 0x28,
    PM4_INDEX_TYPE = 0x2a,
    PM4_DRAW_INDIRECT_MULTI = 0x2c,
    PM4_DRAW_INDEX_AUTO = 0x2d,
    PM4_NUM_INSTANCES = 0x2f,
    PM4_STRMOUT_BUFFER_UPDATE = 0x34,
    PM4_DRAW_INDEX_OFFSET_2 = 0x35,
    PM4_WRITE_DATA = 0x37,
    PM4_DRAW_INDEX_INDIRECT_MULTI = 0x38,
    PM4_WAIT_REG_MEM = 0x3c,
    PM4_INDIRECT_BUFFER = 0x3f,
    PM4_COPY_DATA = 0x40,
    PM4_PFP_SYNC_ME = 0x42,
    PM4_EVENT_WRITE = 0x46,
    PM4_RELEASE_MEM = 0x49,
    PM4_DISPATCH_MESH_INDIRECT_MULTI = 0x4c,
    PM4_DISPATCH_TASKMESH_GFX = 0x4d,
    PM4_DISPATCH_MESH_DIRECT = 0x4e,
    PM4_DMA_DATA = 0x50,
    PM4_CONTEXT_REG_RMW = 0x51,
    PM4_ACQUIRE_MEM = 0x58,
    PM4_LOAD_UCONFIG_REG = 0x5e,
    PM4_LOAD_SH_REG = 0x5f,
    PM4_LOAD_CONTEXT_REG = 0x61,
    PM4_LOAD_SH_REG_INDEX = 0x63,
    PM4_SET_CONFIG_REG = 0x68,
    PM4_SET_CONTEXT_REG = 0x69,
    PM4_SET_SH_REG = 0x76,
    PM4_SET_UCONFIG_REG = 0x79,
    PM4_SET_UCONFIG_REG_INDEX = 0x7a,
    PM4_SET_SH_REG_INDEX = 0x9b,
    PM4_LOAD_CONTEXT_REG_INDEX = 0x9f,
    PM4_DISPATCH_TASK_STATE_INIT = 0xa9,
    PM4_DISPATCH_TASKMESH_DIRECT_ACE = 0xaa,
    PM4_DISPATCH_TASKMESH_INDIRECT_MULTI_ACE = 0xad,
    PM4_EVENT_WRITE_ZPASS = 0xb1,
    PM4_SET_CONTEXT_REG_PAIRS = 0xb8,
    PM4_SET_CONTEXT_REG_PAIRS_PACKED = 0xb9,
    PM4_SET_SH_REG_PAIRS = 0xba,
    PM4_SET_SH_REG_PAIRS_PACKED = 0xbb,
    PM4_SET_SH_REG_PAIRS_PACKED_N = 0xbd,
    PM4_SET_UCONFIG_REG_PAIRS = 0xbe,
    PM4_UPDATE_DB_SUMMARIZER_TIMEOUT = 0xef,
};

enum pm4_event {
    PM4_EVENT_CS_PARTIAL_FLUSH = 0x07,
    PM4_EVENT_VS_PARTIAL_FLUSH = 0x0f,
    PM4_EVENT_PS_PARTIAL_FLUSH = 0x10,
    PM4_EVENT_FLUSH_COLOUR_AND_DEPTH = 0x14,
    PM4_EVENT_ZPASS_DONE = 0x15,
    PM4_EVENT_FLUSH_DEPTH = 0x2b,
    PM4_EVENT_FLUSH_DEPTH_METADATA = 0x2c,
    PM4_EVENT_FLUSH_COLOUR = 0x2d,
    PM4_EVENT_FLUSH_COLOUR_METADATA = 0x2e,
    PM4_EVENT_THREAD_TRACE_START = 0x33,
    PM4_EVENT_THREAD_TRACE_STOP = 0x34,
    PM4_EVENT_THREAD_TRACE_MARKER = 0x35,
    PM4_EVENT_THREAD_TRACE_FINISH = 0x37,
};

/* The header. */
#define PM4_PREDICATED 0x00000001u
#define PM4_COMPUTE_SHADER 0x00000002u
#define PM4_RESET_FILTER_CAM 0x00000004u
#define PM4_OPCODE 0x0000ff00u
#define PM4_COUNT 0x3fff0000u
#define PM4_TYPE 0xc0000000u

/* Where each register space begins, in bytes. */
#define PM4_SH_REGISTERS 0x0b000u
#define PM4_CONTEXT_REGISTERS 0x28000u
#define PM4_UCONFIG_REGISTERS 0x30000u

#define PM4_EVENT_TYPE 0x0000003fu
#define PM4_EVENT_INDEX 0x00000f00u

/* GCR_CNTL of ACQUIRE_MEM. */
#define GCR_GLI_INVALIDATE 0x0001u
#define GCR_GLM_WRITE_BACK 0x0010u
#define GCR_GLM_INVALIDATE 0x0020u
#define GCR_GLK_INVALIDATE 0x0080u
#define GCR_GLV_INVALIDATE 0x0100u
#define GCR_GL1_INVALIDATE 0x0200u
#define GCR_GL2_INVALIDATE 0x4000u
#define GCR_GL2_WRITE_BACK 0x8000u

#define PM4_COPY_SOURCE 0x0000000fu
#define PM4_COPY_DESTINATION 0x00000f00u
#define PM4_COPY_CONFIRM 0x00100000u
#define PM4_COPY_64_BITS 0x00010000u
#define PM4_WRITE_ONE_ADDRESS 0x00010000u /* WRITE_DATA has the other fields of COPY_DATA. */
enum pm4_copy_place {
    PM4_COPY_REGISTER = 0,
    PM4_COPY_L2 = 2,
    PM4_COPY_PERF = 4,
    PM4_COPY_IMMEDIATE = 5, /* As a source. */
    PM4_COPY_MEMORY = 5,    /* As a destination. */
    PM4_COPY_CLOCK = 9,
};

#define PM4_WAIT_ON_MEMORY 0x00000010u
#define PM4_PRED_EXEC_DIES 0xff000000u

enum pm4_comparison {
    PM4_EQUAL = 3,
    PM4_NOT_EQUAL = 4,
};

#define PM4_IB_DWORDS 0x000fffffu
#define PM4_IB_CHAIN 0x00100000u
#define PM4_IB_VALID 0x00800000u
#define PM4_IB_PACKET_DWORDS 4
#define PM4_IB_ALIGN_BYTES 256
#define PM4_IB_PAD_DWORDS 8

static inline uint32_t pm4_header(enum pm4_opcode opcode, uint32_t body_dwords)
{
    return PM4_TYPE | FIELD(PM4_COUNT, body_dwords - 1) | FIELD(PM4_OPCODE, opcode);
}

/* Header included. The count wraps, which makes a NOP with the largest one a single dword. */
static inline uint32_t pm4_packet_dwords(uint32_t header)
{
    return ((FIELD_OF(PM4_COUNT, header) + 1) & FIELD_OF(PM4_COUNT, ~0u)) + 1;
}

static inline uint64_t pm4_address(const uint32_t *low_and_high)
{
    return low_and_high[0] | (uint64_t)(low_and_high[1] & 0xffff) << 32;
}
