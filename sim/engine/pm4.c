#include "sim/engine/pm4.h"

#include "sim/engine/memory.h"
#include "sim/engine/registers.h"
#include "sim/engine/trace.h"

#define ANY_SIZE 0x4000
#define HEADER_ONLY_NOP_COUNT 0x3fff

enum rings {
    GFX = 1 << IP_GFX,
    COMPUTE = 1 << IP_COMPUTE,
    BOTH = GFX | COMPUTE
};

static unsigned body_dwords(uint32_t header)
{
    unsigned count = header >> 16 & 0x3fff;
    return (header >> 8 & 0xff) == OP_NOP && count == HEADER_ONLY_NOP_COUNT ? 0 : count + 1;
}

void pm4_note(struct stream *stream, const struct packet *packet)
{
    stream_effect(stream, "packet %02x", packet->opcode);
}

static void ignore(struct stream *stream, const struct packet *packet)
{
    (void)stream, (void)packet;
}

static void jump(struct stream *stream, const struct packet *packet)
{
    bool chains = packet->body[2] & 1u << 20;
    stream_jump(stream, (struct ib){packet_qword(packet, 0), (packet->body[2] & MAX_IB_DWORDS) * 4}, !chains);
}

static void check_span(const struct stream *stream, const char *name, size_t span_dwords)
{
    size_t walked = 0;
    if (span_dwords > (size_t)(stream->cursor.end - stream->cursor.next))
        stream_violation(stream, "a %s skips past the end of its IB", name);
    while (walked < span_dwords)
        walked += 1 + body_dwords(stream->cursor.next[walked]);
    if (walked != span_dwords)
        stream_violation(stream, "a %s lands inside a packet", name);
}

static void execute_conditionally(struct stream *stream, const struct packet *packet)
{
    /* Checked whatever the condition is today: on another run it may be the other way. */
    size_t skip_dwords = packet->body[3] & 0x3fff;
    check_span(stream, "COND_EXEC", skip_dwords);
    pm4_note(stream, packet);
    if (!memory_load(stream, packet_qword(packet, 0), 4))
        stream_take(stream, skip_dwords);
}

/* One register file stands for those of all dies, which holds as long as each span leaves the index as it found it. */
static void execute_on_dies(struct stream *stream, const struct packet *packet)
{
    size_t span_dwords = packet->body[0] & 0x3fff;
    uint32_t dies = packet->body[0] >> 24;
    if (!settings.chip->dies)
        stream_violation(stream, "unknown packet: PRED_EXEC on a chip with one die");
    check_span(stream, "PRED_EXEC", span_dwords);
    stream_effect(stream, "dies %02x", dies);

    bool was_broadcasting = registers_broadcasting();
    trace_select_dies(dies);
    for (const uint32_t *end = stream->cursor.next + span_dwords; stream->cursor.next != end;) {
        enum opcode opcode = *stream->cursor.next >> 8 & 0xff;
        if (opcode == OP_PRED_EXEC || opcode == OP_COND_EXEC || opcode == OP_INDIRECT_BUFFER || stream->waiting)
            stream_violation(stream, "a PRED_EXEC covers a jump or a wait on memory, which is not simulated");
        pm4_execute(stream);
    }
    trace_select_dies(ALL_DIES);
    if (!was_broadcasting || !registers_broadcasting())
        stream_violation(stream, "a PRED_EXEC begins or ends with GRBM_GFX_INDEX off broadcast");
}

static void set_predication(struct stream *stream, const struct packet *packet)
{
    enum {
        BOOL64 = 3,
        BOOL32 = 4,
        RUNS_IF_SET = 1 << 8
    };
    bool old_layout = settings.chip->generation == SIM_GFX8;
    pm4_require_dwords(stream, packet, old_layout ? 2 : 3);
    uint32_t control = packet->body[old_layout], operation = control >> 16 & 7;
    uint64_t address = old_layout ? join_dwords(packet->body[0], control & 0xff) : packet_qword(packet, 1);

    pm4_note(stream, packet);
    stream->skips_predicated = (operation == BOOL64 || operation == BOOL32) &&
                               !memory_load(stream, address, operation == BOOL64 ? 8 : 4) != !(control & RUNS_IF_SET);
}

static const struct packet_rule {
    packet_handler *handler;
    unsigned min_body_dwords, max_body_dwords;
    enum rings rings;
    enum generation since;
    uint32_t register_space;
} rules[256] = {
    [OP_NOP] = {ignore, 0, ANY_SIZE, BOTH, SIM_GFX8, 0},
    [OP_INDIRECT_BUFFER] = {jump, 3, 3, BOTH, SIM_GFX8, 0},
    [OP_COND_EXEC] = {execute_conditionally, 4, 4, BOTH, SIM_GFX8, 0},
    [OP_PRED_EXEC] = {execute_on_dies, 1, 1, COMPUTE, SIM_GFX9, 0},
    [OP_SET_PREDICATION] = {set_predication, 2, 3, GFX, SIM_GFX8, 0},

    [OP_SET_CONFIG_REG] = {pm4_set_registers, 2, ANY_SIZE, BOTH, SIM_GFX8, CONFIG_REGISTERS},
    [OP_SET_CONTEXT_REG] = {pm4_set_registers, 2, ANY_SIZE, GFX, SIM_GFX8, CONTEXT_REGISTERS},
    [OP_SET_SH_REG] = {pm4_set_registers, 2, ANY_SIZE, BOTH, SIM_GFX8, SH_REGISTERS},
    [OP_SET_SH_REG_INDEX] = {pm4_set_registers, 2, ANY_SIZE, BOTH, SIM_GFX8, SH_REGISTERS},
    [OP_SET_UCONFIG_REG] = {pm4_set_registers, 2, ANY_SIZE, BOTH, SIM_GFX8, UCONFIG_REGISTERS},
    [OP_SET_UCONFIG_REG_INDEX] = {pm4_set_registers, 2, ANY_SIZE, BOTH, SIM_GFX9, UCONFIG_REGISTERS},
    [OP_SET_CONTEXT_REG_PAIRS] = {pm4_set_pairs, 2, ANY_SIZE, GFX, SIM_GFX11, CONTEXT_REGISTERS},
    [OP_SET_SH_REG_PAIRS] = {pm4_set_pairs, 2, ANY_SIZE, BOTH, SIM_GFX11, SH_REGISTERS},
    [OP_SET_UCONFIG_REG_PAIRS] = {pm4_set_pairs, 2, ANY_SIZE, BOTH, SIM_GFX12, UCONFIG_REGISTERS},
    [OP_SET_CONTEXT_REG_PAIRS_PACKED] = {pm4_set_packed_pairs, 4, ANY_SIZE, GFX, SIM_GFX11, CONTEXT_REGISTERS},
    [OP_SET_SH_REG_PAIRS_PACKED] = {pm4_set_packed_pairs, 4, ANY_SIZE, BOTH, SIM_GFX11, SH_REGISTERS},
    [OP_SET_SH_REG_PAIRS_PACKED_N] = {pm4_set_packed_pairs, 4, 22, BOTH, SIM_GFX11, SH_REGISTERS},
    [OP_CONTEXT_REG_RMW] = {pm4_modify_register, 3, 3, GFX, SIM_GFX8, CONTEXT_REGISTERS},
    [OP_LOAD_UCONFIG_REG] = {pm4_load_ranges, 4, ANY_SIZE, GFX, SIM_GFX8, UCONFIG_REGISTERS},
    [OP_LOAD_SH_REG] = {pm4_load_ranges, 4, ANY_SIZE, GFX, SIM_GFX8, SH_REGISTERS},
    [OP_LOAD_CONTEXT_REG] = {pm4_load_ranges, 4, ANY_SIZE, GFX, SIM_GFX8, CONTEXT_REGISTERS},
    [OP_LOAD_SH_REG_INDEX] = {pm4_load_indexed, 4, 4, BOTH, SIM_GFX8, SH_REGISTERS},
    [OP_LOAD_CONTEXT_REG_INDEX] = {pm4_load_indexed, 4, 4, GFX, SIM_GFX8, CONTEXT_REGISTERS},

    [OP_WRITE_DATA] = {pm4_write_data, 4, ANY_SIZE, BOTH, SIM_GFX8, 0},
    [OP_COPY_DATA] = {pm4_copy_data, 5, 5, BOTH, SIM_GFX8, 0},
    [OP_DMA_DATA] = {pm4_dma_data, 6, 6, BOTH, SIM_GFX8, 0},
    [OP_ATOMIC_MEM] = {pm4_atomic, 8, 8, BOTH, SIM_GFX8, 0},
    [OP_WAIT_REG_MEM] = {pm4_wait, 6, 6, BOTH, SIM_GFX8, 0},
    [OP_STRMOUT_BUFFER_UPDATE] = {pm4_update_streamout, 5, 5, GFX, SIM_GFX8, 0},

    [OP_EVENT_WRITE] = {pm4_event, 1, 3, BOTH, SIM_GFX8, 0},
    [OP_EVENT_WRITE_ZPASS] = {pm4_occlusion_sample, 2, 2, GFX, SIM_GFX11, 0},
    [OP_EVENT_WRITE_EOP] = {pm4_end_of_pipe, 5, 5, GFX, SIM_GFX8, 0},
    [OP_EVENT_WRITE_EOS] = {pm4_end_of_shader, 4, 4, GFX, SIM_GFX8, 0},
    [OP_RELEASE_MEM] = {pm4_release, 6, 7, BOTH, SIM_GFX8, 0},
    [OP_ACQUIRE_MEM] = {pm4_acquire, 6, 7, BOTH, SIM_GFX8, 0},

    [OP_SET_BASE] = {pm4_set_base, 3, 3, GFX, SIM_GFX8, 0},
    [OP_DRAW_INDEX_AUTO] = {pm4_draw, 2, 2, GFX, SIM_GFX8, 0},
    [OP_DRAW_INDEX_2] = {pm4_draw, 5, 5, GFX, SIM_GFX8, 0},
    [OP_DRAW_INDEX_OFFSET_2] = {pm4_draw, 4, 4, GFX, SIM_GFX8, 0},
    [OP_DRAW_INDIRECT] = {pm4_draw, 4, 4, GFX, SIM_GFX8, 0},
    [OP_DRAW_INDEX_INDIRECT] = {pm4_draw, 4, 4, GFX, SIM_GFX8, 0},
    [OP_DRAW_INDIRECT_MULTI] = {pm4_draw, 9, 9, GFX, SIM_GFX8, 0},
    [OP_DRAW_INDEX_INDIRECT_MULTI] = {pm4_draw, 9, 9, GFX, SIM_GFX8, 0},
    [OP_DISPATCH_MESH_DIRECT] = {pm4_draw, 4, 4, GFX, SIM_GFX11, 0},
    [OP_DISPATCH_MESH_INDIRECT_MULTI] = {pm4_draw, 8, 8, GFX, SIM_GFX10_3, 0},
    [OP_DISPATCH_TASKMESH_GFX] = {pm4_draw, 3, 3, GFX, SIM_GFX10_3, 0},
    [OP_DISPATCH_DIRECT] = {pm4_dispatch, 4, 4, BOTH, SIM_GFX8, 0},
    [OP_DISPATCH_INDIRECT] = {pm4_dispatch, 2, 3, BOTH, SIM_GFX8, 0},
    [OP_DISPATCH_DIRECT_INTERLEAVED] = {pm4_dispatch, 4, 4, GFX, SIM_GFX12, 0},
    [OP_DISPATCH_INDIRECT_INTERLEAVED] = {pm4_dispatch, 2, 2, GFX, SIM_GFX12, 0},
    [OP_DISPATCH_TASKMESH_DIRECT_ACE] = {pm4_dispatch, 5, 5, COMPUTE, SIM_GFX10_3, 0},
    [OP_DISPATCH_TASKMESH_INDIRECT_MULTI_ACE] = {pm4_dispatch, 10, 10, COMPUTE, SIM_GFX10_3, 0},

    /* State that only shaders and the fixed-function pipeline would use. */
    [OP_CLEAR_STATE] = {pm4_note, 1, 1, GFX, SIM_GFX8, 0},
    [OP_CONTEXT_CONTROL] = {pm4_note, 2, 2, GFX, SIM_GFX8, 0},
    [OP_INDEX_BASE] = {pm4_note, 2, 2, GFX, SIM_GFX8, 0},
    [OP_INDEX_BUFFER_SIZE] = {pm4_note, 1, 1, GFX, SIM_GFX8, 0},
    [OP_INDEX_TYPE] = {pm4_note, 1, 1, GFX, SIM_GFX8, 0},
    [OP_NUM_INSTANCES] = {pm4_note, 1, 1, GFX, SIM_GFX8, 0},
    [OP_PFP_SYNC_ME] = {pm4_note, 1, 1, GFX, SIM_GFX8, 0},
    [OP_SURFACE_SYNC] = {pm4_note, 4, 4, GFX, SIM_GFX8, 0},
    [OP_PRIME_UTCL2] = {pm4_note, 4, 4, BOTH, SIM_GFX9, 0},
    [OP_DISPATCH_TASK_STATE_INIT] = {pm4_note, 2, 2, BOTH, SIM_GFX10_3, 0},
    [OP_UPDATE_DB_SUMMARIZER_TIMEOUT] = {pm4_note, 1, 1, GFX, SIM_GFX12, 0},
};

static _Noreturn void reject_size(const struct stream *stream, const struct packet *packet)
{
    stream_violation(stream, "malformed packet: opcode %02x with a body of %u dwords", packet->opcode,
                     packet->body_dwords);
}

void pm4_require_dwords(const struct stream *stream, const struct packet *packet, unsigned body_dwords)
{
    if (packet->body_dwords != body_dwords)
        reject_size(stream, packet);
}

void pm4_execute(struct stream *stream)
{
    struct packet packet = {.header = *stream_take(stream, 1)};
    if (packet.header >> 30 != 3)
        stream_violation(stream, "malformed packet: %08x is not a type-3 header", packet.header);
    packet.opcode = packet.header >> 8 & 0xff;
    packet.body_dwords = body_dwords(packet.header);
    packet.body = stream_take(stream, packet.body_dwords);

    const struct packet_rule *rule = &rules[packet.opcode];
    if (!rule->handler || settings.chip->generation < rule->since || !(rule->rings & 1u << stream->ip))
        stream_violation(stream, "unknown packet: opcode %02x on this ring of %s", packet.opcode, settings.chip->name);
    if (packet.body_dwords < rule->min_body_dwords || packet.body_dwords > rule->max_body_dwords)
        reject_size(stream, &packet);

    packet.register_space = rule->register_space;
    if ((rule->handler == pm4_draw || rule->handler == pm4_dispatch) && trace_holds_work(stream))
        stream->waiting = true;
    else if (!stream->skips_predicated || !(packet.header & PM4_PREDICATED))
        rule->handler(stream, &packet);
}
