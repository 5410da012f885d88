/* The packets that set and load registers. */
#include "sim/engine/memory.h"
#include "sim/engine/pm4.h"
#include "sim/engine/registers.h"

/* The bits above the offset hold an index that chooses how the firmware writes. */
#define OFFSET_MASK 0xffffu

static uint32_t address_of(const struct stream *stream, const struct packet *packet, uint32_t offset)
{
    uint32_t space = packet->register_space, address = space + 4 * offset;
    uint32_t end = space == CONFIG_REGISTERS    ? SH_REGISTERS
                   : space == SH_REGISTERS      ? SH_REGISTERS_END
                   : space == CONTEXT_REGISTERS ? UCONFIG_REGISTERS
                                                : REGISTERS_END;
    if (address >= end)
        stream_violation(stream, "malformed packet: opcode %02x cannot reach offset %x, a privileged or other register",
                         packet->opcode, offset);
    return address;
}

static void write_offset(struct stream *stream, const struct packet *packet, uint32_t offset, uint32_t value,
                         enum write_form form)
{
    registers_write(stream, (struct register_write){.address = address_of(stream, packet, offset),
                                                    .value = value,
                                                    .form = form,
                                                    .resets_cam = packet->header & PM4_RESETS_CAM,
                                                    .predicated = packet->header & PM4_PREDICATED});
}

void pm4_set_registers(struct stream *stream, const struct packet *packet)
{
    for (unsigned i = 1; i < packet->body_dwords; i++)
        write_offset(stream, packet, (packet->body[0] & OFFSET_MASK) + i - 1, packet->body[i], FORM_SET);
}

void pm4_set_pairs(struct stream *stream, const struct packet *packet)
{
    pm4_require_dwords(stream, packet, packet->body_dwords & ~1u);
    for (unsigned i = 0; i < packet->body_dwords; i += 2)
        write_offset(stream, packet, packet->body[i] & OFFSET_MASK, packet->body[i + 1], FORM_PAIRS);
}

void pm4_set_packed_pairs(struct stream *stream, const struct packet *packet)
{
    pm4_require_dwords(stream, packet, 1 + (packet->body[0] & 0xffff) / 2 * 3);
    for (unsigned i = 1; i < packet->body_dwords; i += 3) {
        write_offset(stream, packet, packet->body[i] & OFFSET_MASK, packet->body[i + 1], FORM_PAIRS);
        write_offset(stream, packet, packet->body[i] >> 16, packet->body[i + 2], FORM_PAIRS);
    }
}

void pm4_modify_register(struct stream *stream, const struct packet *packet)
{
    uint32_t offset = packet->body[0] & OFFSET_MASK, mask = packet->body[1];
    uint32_t old = registers_read(stream, address_of(stream, packet, offset));
    write_offset(stream, packet, offset, (old & ~mask) | (packet->body[2] & mask), FORM_SET);
}

static void load(struct stream *stream, const struct packet *packet, uint64_t address, uint32_t offset, uint32_t count)
{
    for (uint32_t i = 0; i < (count & 0x3fff); i++)
        write_offset(stream, packet, offset + i, memory_load(stream, address + 4 * i, 4), FORM_LOAD);
}

void pm4_load_ranges(struct stream *stream, const struct packet *packet)
{
    pm4_require_dwords(stream, packet, packet->body_dwords & ~1u);
    for (unsigned i = 2; i < packet->body_dwords; i += 2) {
        uint32_t offset = packet->body[i] & OFFSET_MASK;
        load(stream, packet, packet_qword(packet, 0) + 4 * offset, offset, packet->body[i + 1]);
    }
}

void pm4_load_indexed(struct stream *stream, const struct packet *packet)
{
    load(stream, packet, packet_qword(packet, 0), packet->body[2] & OFFSET_MASK, packet->body[3]);
}
