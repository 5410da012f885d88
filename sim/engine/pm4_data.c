/* The packets that move data and wait for it. Plain memory traffic has no line in the effects log. */
#include "sim/clock.h"
#include "sim/engine/memory.h"
#include "sim/engine/pm4.h"
#include "sim/engine/registers.h"
#include "sim/engine/trace.h"

/* The sources and destinations of COPY_DATA and WRITE_DATA. */
enum place {
    PLACE_REGISTER = 0,
    PLACE_MEMORY = 1,
    PLACE_L2 = 2,
    PLACE_GDS = 3,
    PLACE_PERF = 4,
    SOURCE_IMMEDIATE = 5,
    TARGET_MEMORY = 5,
    SOURCE_TIMESTAMP = 9,
};

static uint32_t register_address(uint64_t field)
{
    return (field & 0x3ffff) * 4;
}

void pm4_write_data(struct stream *stream, const struct packet *packet)
{
    unsigned target = packet->body[0] >> 8 & 0xf;
    unsigned step_bytes = packet->body[0] & 1u << 16 ? 0 : 4;
    for (unsigned i = 0; i < packet->body_dwords - 3; i++) {
        uint32_t value = packet->body[3 + i];
        if (target == PLACE_REGISTER)
            registers_write(stream,
                            (struct register_write){.address = register_address(packet->body[1]) + i * step_bytes,
                                                    .value = value,
                                                    .form = FORM_WRITE_DATA});
        else if (target == PLACE_MEMORY || target == PLACE_L2 || target == TARGET_MEMORY)
            memory_store(stream, packet_qword(packet, 1) + i * step_bytes, value, 4);
        else if (target != PLACE_GDS)
            stream_violation(stream, "malformed packet: WRITE_DATA has no destination %u", target);
    }
}

static uint64_t copy_source(struct stream *stream, unsigned source, uint64_t field, unsigned size_bytes)
{
    uint32_t address = register_address(field);
    switch (source) {
    case PLACE_REGISTER:
    case PLACE_PERF:
        stream_effect(stream, "read %05x", address);
        return join_dwords(registers_read(stream, address), size_bytes == 8 ? registers_read(stream, address + 4) : 0);
    case PLACE_MEMORY:
    case PLACE_L2:
        return memory_load(stream, field, size_bytes);
    case PLACE_GDS:
        /* Only shaders count in it. */
        return 0;
    case SOURCE_IMMEDIATE:
        return field;
    case SOURCE_TIMESTAMP:
        return clock_gpu_ticks();
    default:
        stream_violation(stream, "malformed packet: COPY_DATA has no source %u", source);
    }
}

void pm4_copy_data(struct stream *stream, const struct packet *packet)
{
    unsigned source = packet->body[0] & 0xf, target = packet->body[0] >> 8 & 0xf;
    unsigned size_bytes = packet->body[0] & 1u << 16 ? 8 : 4;
    uint64_t value = copy_source(stream, source, packet_qword(packet, 1), size_bytes);

    if (target == PLACE_REGISTER || target == PLACE_PERF) {
        for (unsigned done = 0; done < size_bytes; done += 4)
            registers_write(stream, (struct register_write){.address = register_address(packet->body[3]) + done,
                                                            .value = value >> 8 * done,
                                                            .form = target == PLACE_PERF ? FORM_COPY_PERF : FORM_COPY});
    } else if (target == PLACE_MEMORY || target == PLACE_L2 || target == TARGET_MEMORY) {
        if ((source == PLACE_REGISTER || source == PLACE_PERF) &&
            trace_owns_register(register_address(packet->body[1])))
            trace_check_read_back(stream, packet_qword(packet, 3));
        memory_store(stream, packet_qword(packet, 3), value, size_bytes);
    } else if (target != PLACE_GDS) {
        stream_violation(stream, "malformed packet: COPY_DATA has no destination %u", target);
    }
}

void pm4_dma_data(struct stream *stream, const struct packet *packet)
{
    enum {
        GDS = 1,
        SOURCE_DATA = 2,
        TARGET_NOWHERE = 2
    };
    unsigned source = packet->body[0] >> 29 & 3, target = packet->body[0] >> 20 & 3;
    uint64_t from = packet_qword(packet, 1), to = packet_qword(packet, 3);
    uint32_t size_bytes = packet->body[5] & (settings.chip->generation >= SIM_GFX9 ? 0x3ffffff : 0x1fffff);

    if (target == GDS || target == TARGET_NOWHERE)
        return;
    if (source == SOURCE_DATA || source == GDS)
        memory_fill(stream, to, source == GDS ? 0 : packet->body[1], size_bytes);
    else if (from != to) /* GFX8 prefetches by copying a range onto itself. */
        memory_copy(stream, to, from, size_bytes);
}

void pm4_atomic(struct stream *stream, const struct packet *packet)
{
    /* The cache's operation numbers, less the bits for the width and for returning nothing. */
    enum {
        SWAP = 0x07,
        COMPARE_SWAP = 0x08,
        ADD = 0x0f,
        SUBTRACT = 0x10,
        AND = 0x15,
        OR = 0x16,
        XOR = 0x17
    };
    enum {
        WIDE = 0x20,
        LOOP_UNTIL_EQUAL = 1,
        COMPARE_EQUAL = 3
    };
    unsigned operation = packet->body[0] & 0x7f, size_bytes = operation & WIDE ? 8 : 4;
    uint64_t address = packet_qword(packet, 1), operand = packet_qword(packet, 3);
    uint64_t expected = size_bytes == 8 ? packet_qword(packet, 5) : packet->body[5];
    uint64_t value = memory_load(stream, address, size_bytes);

    if ((packet->body[0] >> 8 & 3) == LOOP_UNTIL_EQUAL)
        stream_wait_for(stream, COMPARE_EQUAL, value, expected);
    if (stream->waiting)
        return;
    stream_effect(stream, "atomic %02x", operation);
    switch (operation & 0x1f) {
    case SWAP:
        value = operand;
        break;
    case COMPARE_SWAP:
        value = value == expected ? operand : value;
        break;
    case ADD:
        value += operand;
        break;
    case SUBTRACT:
        value -= operand;
        break;
    case AND:
        value &= operand;
        break;
    case OR:
        value |= operand;
        break;
    case XOR:
        value ^= operand;
        break;
    default:
        stream_violation(stream, "unknown packet: atomic operation %02x", operation);
    }
    memory_store(stream, address, value, size_bytes);
}

void pm4_wait(struct stream *stream, const struct packet *packet)
{
    unsigned function = packet->body[0] & 7;
    uint32_t reference = packet->body[3], mask = packet->body[4], address = register_address(packet->body[1]);
    if (packet->body[0] & 1u << 4) {
        stream_wait_for(stream, function, memory_load(stream, packet_qword(packet, 1), 4) & mask, reference);
        return;
    }

    /* Events finish at once here, so a register that is not ready now never will be. */
    stream_effect(stream, "wait %05x func=%u ref=%08x mask=%08x", address, function, reference, mask);
    if (trace_owns_register(address))
        trace_check_wait(stream, address, mask);
    uint32_t value = registers_read(stream, address);
    if (!stream_compare(stream, function, value & mask, reference))
        stream_violation(stream, "a wait never ends: register %05x stays at %08x", address, value);
}

void pm4_update_streamout(struct stream *stream, const struct packet *packet)
{
    pm4_note(stream, packet);
    bool stores_filled_size = packet->body[0] & 1;
    if (stores_filled_size)
        memory_store(stream, packet_qword(packet, 1), 0, 4);
}
