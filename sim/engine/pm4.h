/* The command processor of the graphics and compute rings. Packet layouts follow Mesa's sid.h. */
#pragma once

#include "sim/engine/stream.h"

#define PM4_PREDICATED (1u << 0)
#define PM4_RESETS_CAM (1u << 2)

enum opcode {
    OP_NOP = 0x10,
    OP_SET_BASE = 0x11,
    OP_CLEAR_STATE = 0x12,
    OP_INDEX_BUFFER_SIZE = 0x13,
    OP_DISPATCH_DIRECT = 0x15,
    OP_DISPATCH_INDIRECT = 0x16,
    OP_ATOMIC_MEM = 0x1e,
    OP_SET_PREDICATION = 0x20,
    OP_COND_EXEC = 0x22,
    OP_PRED_EXEC = 0x23,
    OP_DRAW_INDIRECT = 0x24,
    OP_DRAW_INDEX_INDIRECT = 0x25,
    OP_INDEX_BASE = 0x26,
    OP_DRAW_INDEX_2 = 0x27,
    OP_CONTEXT_CONTROL = 0x28,
    OP_INDEX_TYPE = 0x2a,
    OP_DRAW_INDIRECT_MULTI = 0x2c,
    OP_DRAW_INDEX_AUTO = 0x2d,
    OP_NUM_INSTANCES = 0x2f,
    OP_STRMOUT_BUFFER_UPDATE = 0x34,
    OP_DRAW_INDEX_OFFSET_2 = 0x35,
    OP_WRITE_DATA = 0x37,
    OP_DRAW_INDEX_INDIRECT_MULTI = 0x38,
    OP_WAIT_REG_MEM = 0x3c,
    OP_INDIRECT_BUFFER = 0x3f,
    OP_COPY_DATA = 0x40,
    OP_PFP_SYNC_ME = 0x42,
    OP_SURFACE_SYNC = 0x43,
    OP_EVENT_WRITE = 0x46,
    OP_EVENT_WRITE_EOP = 0x47,
    OP_EVENT_WRITE_EOS = 0x48,
    OP_RELEASE_MEM = 0x49,
    OP_DISPATCH_MESH_INDIRECT_MULTI = 0x4c,
    OP_DISPATCH_TASKMESH_GFX = 0x4d,
    OP_DISPATCH_MESH_DIRECT = 0x4e,
    OP_DMA_DATA = 0x50,
    OP_CONTEXT_REG_RMW = 0x51,
    OP_ACQUIRE_MEM = 0x58,
    OP_PRIME_UTCL2 = 0x5d,
    OP_LOAD_UCONFIG_REG = 0x5e,
    OP_LOAD_SH_REG = 0x5f,
    OP_LOAD_CONTEXT_REG = 0x61,
    OP_LOAD_SH_REG_INDEX = 0x63,
    OP_SET_CONFIG_REG = 0x68,
    OP_SET_CONTEXT_REG = 0x69,
    OP_SET_SH_REG = 0x76,
    OP_SET_UCONFIG_REG = 0x79,
    OP_SET_UCONFIG_REG_INDEX = 0x7a,
    OP_SET_SH_REG_INDEX = 0x9b,
    OP_LOAD_CONTEXT_REG_INDEX = 0x9f,
    OP_DISPATCH_DIRECT_INTERLEAVED = 0xa7,
    OP_DISPATCH_INDIRECT_INTERLEAVED = 0xa8,
    OP_DISPATCH_TASK_STATE_INIT = 0xa9,
    OP_DISPATCH_TASKMESH_DIRECT_ACE = 0xaa,
    OP_DISPATCH_TASKMESH_INDIRECT_MULTI_ACE = 0xad,
    OP_EVENT_WRITE_ZPASS = 0xb1,
    OP_SET_CONTEXT_REG_PAIRS = 0xb8,
    OP_SET_CONTEXT_REG_PAIRS_PACKED = 0xb9,
    OP_SET_SH_REG_PAIRS = 0xba,
    OP_SET_SH_REG_PAIRS_PACKED = 0xbb,
    OP_SET_SH_REG_PAIRS_PACKED_N = 0xbd,
    OP_SET_UCONFIG_REG_PAIRS = 0xbe,
    OP_UPDATE_DB_SUMMARIZER_TIMEOUT = 0xef,
};

struct packet {
    uint32_t header;
    enum opcode opcode;
    const uint32_t *body;
    unsigned body_dwords;
    uint32_t register_space; /* For a packet that sets or loads registers: the address of offset 0. */
};

static inline uint64_t packet_qword(const struct packet *packet, unsigned index)
{
    return join_dwords(packet->body[index], packet->body[index + 1]);
}

/* Runs the packet at the stream's cursor. */
void pm4_execute(struct stream *stream);

/* A violation unless the body has exactly this size. */
void pm4_require_dwords(const struct stream *stream, const struct packet *packet, unsigned body_dwords);

/* The handlers. Each is called with a body whose size is within the limits in pm4.c. */
typedef void packet_handler(struct stream *stream, const struct packet *packet);

/* pm4_registers.c */
packet_handler pm4_set_registers, pm4_set_pairs, pm4_set_packed_pairs, pm4_modify_register, pm4_load_ranges,
    pm4_load_indexed;
/* pm4_data.c */
packet_handler pm4_write_data, pm4_copy_data, pm4_dma_data, pm4_atomic, pm4_wait, pm4_update_streamout;
/* pm4_events.c */
packet_handler pm4_event, pm4_occlusion_sample, pm4_release, pm4_end_of_pipe, pm4_end_of_shader, pm4_acquire;
/* pm4_work.c */
packet_handler pm4_set_base, pm4_draw, pm4_dispatch;

/* For a packet whose only effect is its line in the log. */
packet_handler pm4_note;
