#include "pm4/print.h"

#include "gpu/registers.h"

#include <inttypes.h>

/* A register that kept its address is listed under the first generation that has it. */
static const char *register_name(enum gpu_generation generation, uint32_t address)
{
#define REGISTER(major, name) {GPU_GFX##major, GFX##major##_##name, #name},
    static const struct {
        enum gpu_generation since;
        uint32_t address;
        const char *name;
    } registers[] = {GPU_REGISTERS(REGISTER)};

    for (size_t i = sizeof(registers) / sizeof(registers[0]); i--;)
        if (registers[i].since <= generation && registers[i].address == address)
            return registers[i].name;
    return "?";
}

static void print_write(FILE *out, const struct pm4_stream *stream, const uint32_t *packet, uint32_t address,
                        const char *form)
{
    fprintf(out, "reg %05x %08x %s%s  # %s\n", address, packet[2], form, packet[0] & PM4_RESET_FILTER_CAM ? "+cam" : "",
            register_name(stream->generation, address));
}

static void print_copy(FILE *out, const struct pm4_stream *stream, const uint32_t *packet)
{
    uint32_t from = FIELD_OF(PM4_COPY_SOURCE, packet[1]), to = FIELD_OF(PM4_COPY_DESTINATION, packet[1]);
    if (to == PM4_COPY_PERF)
        print_write(out, stream, packet, packet[4] * 4, "copy-perf");
    else if (from == PM4_COPY_PERF)
        fprintf(out, "read %05x  # %s\n", packet[2] * 4, register_name(stream->generation, packet[2] * 4));
    else
        fprintf(out, "# copy from %s to %s\n", from == PM4_COPY_CLOCK ? "the clock" : "memory",
                to == PM4_COPY_REGISTER ? register_name(stream->generation, packet[4] * 4) : "memory");
}

static void print_written_data(FILE *out, const struct pm4_stream *stream, const uint32_t *packet)
{
    if (FIELD_OF(PM4_COPY_DESTINATION, packet[1]) != PM4_COPY_REGISTER)
        return;
    for (uint32_t at = 4, address = packet[2] * 4; at < pm4_packet_dwords(packet[0]); at++) {
        fprintf(out, "reg %05x %08x write-data  # %s\n", address, packet[at],
                register_name(stream->generation, address));
        address += packet[1] & PM4_WRITE_ONE_ADDRESS ? 0 : 4;
    }
}

static void print_packet(FILE *out, const struct pm4_stream *stream, const uint32_t *packet)
{
    uint32_t opcode = FIELD_OF(PM4_OPCODE, packet[0]);
    switch (opcode) {
    case PM4_NOP:
        break;
    case PM4_SET_SH_REG:
        print_write(out, stream, packet, PM4_SH_REGISTERS + packet[1] * 4, "set");
        break;
    case PM4_SET_UCONFIG_REG:
    case PM4_SET_UCONFIG_REG_PAIRS:
        print_write(out, stream, packet, PM4_UCONFIG_REGISTERS + packet[1] * 4,
                    opcode == PM4_SET_UCONFIG_REG ? "set" : "pairs");
        break;
    case PM4_COPY_DATA:
        print_copy(out, stream, packet);
        break;
    case PM4_WRITE_DATA:
        print_written_data(out, stream, packet);
        break;
    case PM4_PRED_EXEC:
        fprintf(out, "packet %02x  # PRED_EXEC: only die %d runs the next %u dwords\n", opcode,
                __builtin_ctz(FIELD_OF(PM4_PRED_EXEC_DIES, packet[1])), packet[1] & ~PM4_PRED_EXEC_DIES);
        break;
    case PM4_COND_EXEC:
        fprintf(out, "packet %02x  # COND_EXEC: the next %u dwords\n", opcode, packet[4]);
        break;
    case PM4_WAIT_REG_MEM:
        if (packet[1] & PM4_WAIT_ON_MEMORY) {
            fprintf(out, "# wait for 0 at %" PRIx64 "\n", pm4_address(packet + 2));
            break;
        }
        fprintf(out, "wait %05x func=%x ref=%08x mask=%08x  # %s\n", packet[2] * 4, packet[1], packet[4], packet[5],
                register_name(stream->generation, packet[2] * 4));
        break;
    case PM4_EVENT_WRITE:
        fprintf(out, "event %02x\n", FIELD_OF(PM4_EVENT_TYPE, packet[1]));
        break;
    case PM4_ACQUIRE_MEM:
        fprintf(out, "acquire %08x %08x\n", packet[1], stream->generation == GPU_GFX9 ? 0 : packet[7]);
        break;
    default:
        fprintf(out, "packet %02x\n", opcode);
    }
}

void pm4_print(FILE *out, const struct pm4_stream *stream)
{
    for (uint32_t at = 0; at < stream->count; at += pm4_packet_dwords(stream->dwords[at]))
        print_packet(out, stream, &stream->dwords[at]);
}
