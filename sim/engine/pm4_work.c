/* Draws and dispatches. Their arguments are read, and decide what waves a trace shows. No shader runs. */
#include "sim/engine/memory.h"
#include "sim/engine/pm4.h"
#include "sim/engine/recorder.h"

void pm4_set_base(struct stream *stream, const struct packet *packet)
{
    enum {
        INDIRECT_ARGUMENTS = 1
    };
    pm4_note(stream, packet);
    if ((packet->body[0] & 0xf) == INDIRECT_ARGUMENTS)
        stream->indirect_base = packet_qword(packet, 1);
}

static uint64_t product(const uint32_t *factors, unsigned count)
{
    uint64_t result = 1;
    for (unsigned i = 0; i < count; i++)
        result = MIN(result * factors[i], UINT32_MAX);
    return result;
}

/* The size of the work is the product of the first `factor_count` arguments. */
static void launch_indirect(struct stream *stream, enum work work, uint64_t address, unsigned factor_count)
{
    uint32_t factors[3];
    memory_read(stream, address, factors, factor_count * sizeof(factors[0]));
    recorder_work(stream, work, product(factors, factor_count));
}

/* `fields` are the most launches, the address of their number, and the stride: the same in each such packet. */
static void launch_many(struct stream *stream, enum work work, uint64_t address, unsigned factor_count,
                        const uint32_t fields[4], bool count_is_in_memory)
{
    uint64_t count = count_is_in_memory ? memory_load(stream, join_dwords(fields[1], fields[2]), 4) : fields[0];
    for (uint64_t i = 0; i < MIN(count, fields[0]); i++)
        launch_indirect(stream, work, address + i * fields[3], factor_count);
}

void pm4_draw(struct stream *stream, const struct packet *packet)
{
    const uint32_t *body = packet->body, count_in_memory = 1u << 30;
    uint64_t arguments = stream->indirect_base + body[0];
    stream_effect(stream, "draw %02x", packet->opcode);
    switch (packet->opcode) {
    case OP_DRAW_INDEX_AUTO:
        recorder_work(stream, WORK_DRAW, body[0]);
        break;
    case OP_DRAW_INDEX_OFFSET_2:
        recorder_work(stream, WORK_DRAW, body[2]);
        break;
    case OP_DRAW_INDEX_2:
        recorder_work(stream, WORK_DRAW, body[3]);
        break;
    case OP_DRAW_INDIRECT:
    case OP_DRAW_INDEX_INDIRECT:
        launch_indirect(stream, WORK_DRAW, arguments, 2);
        break;
    case OP_DRAW_INDIRECT_MULTI:
    case OP_DRAW_INDEX_INDIRECT_MULTI:
        launch_many(stream, WORK_DRAW, arguments, 2, body + 4, body[3] & count_in_memory);
        break;
    case OP_DISPATCH_MESH_DIRECT:
        recorder_work(stream, WORK_DRAW, product(body, 3));
        break;
    case OP_DISPATCH_MESH_INDIRECT_MULTI:
        launch_many(stream, WORK_DRAW, arguments, 3, body + 3, body[2] & count_in_memory);
        break;
    default: /* Its size would come from a task shader. */
        recorder_work(stream, WORK_DRAW, 1);
    }
}

void pm4_dispatch(struct stream *stream, const struct packet *packet)
{
    const uint32_t *body = packet->body;
    stream_effect(stream, "dispatch %02x", packet->opcode);
    switch (packet->opcode) {
    case OP_DISPATCH_INDIRECT:
    case OP_DISPATCH_INDIRECT_INTERLEAVED:
        pm4_require_dwords(stream, packet, stream->ip == IP_COMPUTE ? 3 : 2);
        launch_indirect(stream, WORK_DISPATCH,
                        stream->ip == IP_COMPUTE ? packet_qword(packet, 0) : stream->indirect_base + body[0], 3);
        break;
    case OP_DISPATCH_TASKMESH_INDIRECT_MULTI_ACE:
        launch_many(stream, WORK_DISPATCH, packet_qword(packet, 0), 3, body + 5, body[3] & 1u << 1);
        break;
    default:
        recorder_work(stream, WORK_DISPATCH, product(body, 3));
    }
}
