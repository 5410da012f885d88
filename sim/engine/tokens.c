/* GFX9 follows the kernel's SQ_THREAD_TRACE_WORD_* fields. Later layouts follow ROCm's rocprof-trace-decoder and
 * tinygrad; the bits that neither explains have the values seen in traces of real chips. */
#include "sim/engine/tokens.h"

#include "gpu/field.h"
#include "gpu/registers.h"
#include "sim/report.h"
#include "sim/settings.h"

#include <inttypes.h>
#include <string.h>

/* GFX9: the low four bits. Its time counts in steps of 4 clocks. */
enum {
    VEGA_MISC = 0,
    VEGA_TIMESTAMP = 1,
    VEGA_REGISTER = 2,
    VEGA_WAVE_START = 3,
    VEGA_COMPUTE_REGISTER = 5,
    VEGA_WAVE_END = 6,
    VEGA_EVENT = 7,
    VEGA_EVENT_COMPUTE = 8,
    VEGA_ISSUE = 13,
    VEGA_COUNTERS = 14,
    VEGA_ISSUE_IMMEDIATE = 3,
    VEGA_MISC_TIME_RESET = 1,
    VEGA_MISC_PACKET_LOST = 2,
    VEGA_REGISTER_USERDATA = 3,
    VEGA_REGISTER_CONTEXT = 5,
    VEGA_STEP_CLOCKS = 4,
};
#define VEGA_EPOCH_CLOCKS UINT64_C(0x3897bb650000)

/* GFX10 and later: a prefix of four to eight bits. */
enum {
    RDNA_LONG_TIME = 0x01,
    RDNA_SHORT_TIME = 0x8,
    RDNA_REGISTER = 0x9,
    RDNA_WAVE_START = 0x0c,
    RDNA_IMMEDIATE = 0xd,
    RDNA_HEADER = 0x11,
    RDNA_WAVE_END = 0x15,
    RDNA_MISC = 0x51,
    RDNA_EVENT = 0x61,
};

static bool is_vega(void)
{
    return settings.chip->generation < SIM_GFX10;
}

bool is_marker_register(uint32_t address)
{
    return address == GFX9_SQ_THREAD_TRACE_USERDATA_2 || address == GFX9_SQ_THREAD_TRACE_USERDATA_3;
}

static uint64_t room_nibbles(const struct token_writer *writer)
{
    uint64_t used = writer->produced_nibbles - writer->origin_nibbles;
    return 2 * writer->capacity_bytes - MIN(used, 2 * writer->capacity_bytes);
}

/* For what has gone into the buffer. */
static void advance(struct token_writer *writer, uint64_t nibbles)
{
    writer->produced_nibbles += nibbles;
    if (writer->when_full && !room_nibbles(writer))
        writer->when_full(writer);
}

/* A full buffer cuts a token wherever it ends. True if all of it went in. */
static bool put(struct token_writer *writer, uint64_t token, unsigned bits)
{
    if (!writer->buffer)
        return false;
    for (; bits && room_nibbles(writer); bits -= 4, token >>= 4) {
        uint64_t nibble = writer->produced_nibbles - writer->origin_nibbles;
        uint8_t *byte = &writer->buffer[nibble / 2];
        *byte = nibble % 2 ? *byte | (token & 0xf) << 4 : token & 0xf;
        advance(writer, 1);
    }
    writer->produced_nibbles += bits / 4;
    return !bits;
}

static void put_vega_timestamp(struct token_writer *writer, uint64_t time, unsigned steps)
{
    put(writer,
        VEGA_MISC | FIELD(GFX9_SQ_THREAD_TRACE_WORD_MISC__TIME_DELTA, steps) |
            FIELD(GFX9_SQ_THREAD_TRACE_WORD_MISC__MISC_TOKEN_TYPE, VEGA_MISC_TIME_RESET),
        16);
    put(writer, VEGA_TIMESTAMP | (VEGA_EPOCH_CLOCKS + time) << 16, 64);
    writer->time = time;
}

/* Writes the time tokens that the gap needs, and returns the next token's delta field. */
static uint32_t advance_vega(struct token_writer *writer, uint64_t time)
{
    uint64_t steps = (MAX(time, writer->time) - writer->time) / VEGA_STEP_CLOCKS;
    writer->time += steps * VEGA_STEP_CLOCKS;
    if (steps <= 1)
        return FIELD(GFX9_SQ_THREAD_TRACE_WORD_CMN__TIME_DELTA, steps);
    if (steps <= 0xff)
        put(writer, VEGA_MISC | FIELD(GFX9_SQ_THREAD_TRACE_WORD_MISC__TIME_DELTA, steps), 16);
    else
        put_vega_timestamp(writer, writer->time, 0xff);
    return 0;
}

/* The same, for a next token whose own delta holds up to `room`. */
static uint64_t advance_rdna(struct token_writer *writer, uint64_t time, unsigned room)
{
    const uint64_t longest = (UINT64_C(1) << 36) - 1;
    uint64_t gap = time - writer->time;
    writer->time = time;
    while (gap > room) {
        uint64_t step = MIN(gap, longest);
        if (step >= 4 && step < 4 + 16)
            put(writer, RDNA_SHORT_TIME | (step - 4) << 4, 8);
        else if (step < 1 << 9)
            put(writer, RDNA_MISC | step << 7, 24);
        else if (settings.chip->generation >= SIM_GFX11)
            put(writer, RDNA_LONG_TIME | step << 12, settings.chip->generation >= SIM_GFX12 ? 64 : 48);
        else
            put(writer, RDNA_LONG_TIME | 1 << 14 | step << 16, 64);
        gap -= step;
    }
    return gap;
}

void tokens_header(struct token_writer *writer, struct wave detailed)
{
    static const uint64_t versions[] = {
        [SIM_GFX10] = 1, [SIM_GFX10_3] = 2, [SIM_GFX11] = 3, [SIM_GFX11_5] = 3, [SIM_GFX12] = 4};
    const struct chip *chip = settings.chip;
    report_line(LOG_TOKENS, "trace se=%u", writer->engine);
    if (is_vega()) {
        /* AMD's decoder takes the first timestamp to be one step before the time that it has counted. */
        put_vega_timestamp(writer, VEGA_STEP_CLOCKS, 2);
        return;
    }
    uint64_t wgps = chip->shaders.cus_per_array / 2;
    uint64_t shape =
        chip->generation >= SIM_GFX12 ? UINT64_C(0x0913100868000000) | (wgps - 1) << 21 : 0x68000000 | wgps << 21;
    put(writer,
        RDNA_HEADER | versions[chip->generation] << 7 | detailed.simd << 13 | (detailed.cu / 2 & 7) << 15 |
            detailed.array << 19 | (chip->shaders.arrays_per_engine - 1) << 20 | shape,
        64);
}

static bool put_vega_wave(struct token_writer *writer, uint64_t time, struct wave wave, bool starts)
{
    uint32_t token = advance_vega(writer, time) | FIELD(GFX9_SQ_THREAD_TRACE_WORD_WAVE__SH_ID, wave.array) |
                     FIELD(GFX9_SQ_THREAD_TRACE_WORD_WAVE__CU_ID, wave.cu) |
                     FIELD(GFX9_SQ_THREAD_TRACE_WORD_WAVE__WAVE_ID, wave.slot) |
                     FIELD(GFX9_SQ_THREAD_TRACE_WORD_WAVE__SIMD_ID, wave.simd);
    if (!starts)
        return put(writer, token | VEGA_WAVE_END, 16);
    token |= FIELD(GFX9_SQ_THREAD_TRACE_WORD_WAVE_START__DISPATCHER, wave.from_compute_ring ? 0 : 0x10 | wave.stage) |
             FIELD(GFX9_SQ_THREAD_TRACE_WORD_WAVE_START__COUNT, 64);
    return put(writer, token | VEGA_WAVE_START, 32);
}

static bool put_rdna_wave(struct token_writer *writer, uint64_t time, struct wave wave, bool starts)
{
    uint64_t place = wave.array | wave.simd << 1 | wave.cu / 2 << 3;
    if (!starts)
        return put(writer, RDNA_WAVE_END | advance_rdna(writer, time, 7) << 5 | place << 8 | wave.slot << 15, 20);

    /* After the slot come the queue, the pipe, the micro engine and a bit for the graphics dispatcher.
     * GFX12 has five bits for the dispatcher instead. */
    uint64_t origin = wave.from_compute_ring ? 1 << 5 : 1 << 6 | wave.stage;
    if (settings.chip->generation >= SIM_GFX12)
        origin = wave.from_compute_ring ? 1 << 2 : 0x10 | wave.stage;
    uint64_t slot_and_origin = (wave.slot | origin << 5) << (settings.chip->generation >= SIM_GFX12 ? 15 : 13);
    return put(writer, RDNA_WAVE_START | advance_rdna(writer, time, 3) << 5 | place << 7 | slot_and_origin, 32);
}

void tokens_wave(struct token_writer *writer, uint64_t time, struct wave wave, bool starts)
{
    if (!(is_vega() ? put_vega_wave : put_rdna_wave)(writer, time, wave, starts))
        return;
    unsigned cu = is_vega() ? wave.cu : wave.cu / 2 | wave.array << (settings.chip->generation >= SIM_GFX12 ? 4 : 3);
    report_line(LOG_TOKENS, "%s se=%u time=%" PRIu64 " cu=%u simd=%u slot=%u", starts ? "start" : "end", writer->engine,
                writer->time, cu, wave.simd, wave.slot);
}

/* An instruction that needs no unit, as any can be under an empty mask. So it fits whatever the shader's code is. */
void tokens_instruction(struct token_writer *writer, uint64_t time, struct wave wave)
{
    if (is_vega())
        put(writer,
            VEGA_ISSUE | advance_vega(writer, time) | FIELD(GFX9_SQ_THREAD_TRACE_WORD_ISSUE__SIMD_ID, wave.simd) |
                FIELD(GFX9_SQ_THREAD_TRACE_WORD_ISSUE__INST0 << 2 * wave.slot, VEGA_ISSUE_IMMEDIATE),
            32);
    else
        put(writer, RDNA_IMMEDIATE | advance_rdna(writer, time, 7) << 4 | wave.slot << 7, 12);
}

void tokens_compute_register(struct token_writer *writer, bool from_compute_ring, uint32_t address, uint32_t value)
{
    uint32_t offset = (address - GFX9_COMPUTE_DISPATCH_INITIATOR) / 4;
    if (is_vega())
        put(writer,
            VEGA_COMPUTE_REGISTER | FIELD(GFX9_SQ_THREAD_TRACE_WORD_REG_CS_1_OF_2__ME_ID, from_compute_ring) |
                FIELD(GFX9_SQ_THREAD_TRACE_WORD_REG_CS_1_OF_2__REG_ADDR, offset) | (uint64_t)value << 16,
            48);
    else
        put(writer, join_dwords(RDNA_REGISTER | from_compute_ring << 9 | 1 << 15 | offset << 16, value), 64);
}

void tokens_counters(struct token_writer *writer, uint64_t time, unsigned cu, unsigned bank,
                     const uint32_t counts[BANK_COUNTERS])
{
    const uint32_t first = GFX9_SQ_THREAD_TRACE_WORD_PERF_1_OF_2__CNTR0;
    uint64_t token = VEGA_COUNTERS | advance_vega(writer, time) |
                     FIELD(GFX9_SQ_THREAD_TRACE_WORD_PERF_1_OF_2__CU_ID, cu) |
                     FIELD(GFX9_SQ_THREAD_TRACE_WORD_PERF_1_OF_2__CNTR_BANK, bank);
    for (unsigned i = 0; i < BANK_COUNTERS; i++)
        token |= (uint64_t)FIELD(first, MIN(counts[i], FIELD_OF(first, ~0u))) << i * __builtin_popcount(first);
    put(writer, token, 64);
}

/* Without its time. */
static uint64_t register_token(unsigned vega_class, bool from_compute_ring, uint32_t address, uint32_t value)
{
    uint64_t write = join_dwords(address / 4 << 16, value);
    if (!is_vega())
        return write | RDNA_REGISTER | (from_compute_ring ? 1 << 9 : 1 << 12);
    return write | VEGA_REGISTER | FIELD(GFX9_SQ_THREAD_TRACE_WORD_REG_1_OF_2__ME_ID, from_compute_ring) |
           FIELD(GFX9_SQ_THREAD_TRACE_WORD_REG_1_OF_2__REG_TYPE, vega_class) |
           GFX9_SQ_THREAD_TRACE_WORD_REG_1_OF_2__REG_OP;
}

void tokens_userdata(struct token_writer *writer, uint64_t time, bool from_compute_ring, uint32_t address,
                     uint32_t value)
{
    uint64_t delta = is_vega() ? advance_vega(writer, time) : advance_rdna(writer, time, 7) << 4;
    if (put(writer, delta | register_token(VEGA_REGISTER_USERDATA, from_compute_ring, address, value), 64) &&
        is_marker_register(address))
        report_line(LOG_TOKENS, "userdata se=%u time=%" PRIu64 " word=%08x", writer->engine, writer->time, value);
}

void tokens_event(struct token_writer *writer, uint64_t time, bool from_compute_ring, unsigned event)
{
    if (is_vega())
        put(writer,
            advance_vega(writer, time) | (from_compute_ring ? VEGA_EVENT_COMPUTE : VEGA_EVENT) |
                FIELD(GFX9_SQ_THREAD_TRACE_WORD_EVENT__EVENT_TYPE, event),
            16);
    else
        put(writer, RDNA_EVENT | advance_rdna(writer, time, 7) << 8 | from_compute_ring << 16 | event << 18, 24);
}

/* A zero nibble is a no-op in every encoding. */
static void pad_to(struct token_writer *writer, unsigned multiple_nibbles)
{
    while (writer->produced_nibbles % multiple_nibbles)
        put(writer, 0, 4);
}

void tokens_filler(struct token_writer *writer, uint64_t size_bytes)
{
    static uint64_t block[2048];
    if (!size_bytes || !writer->buffer)
        return;
    for (size_t i = 0; !block[COUNT_OF(block) - 1]; i++)
        block[i] = register_token(VEGA_REGISTER_CONTEXT, false, GFX9_DB_RENDER_CONTROL, 0);

    pad_to(writer, 2);
    uint64_t done = 0, total = roundup(size_bytes, sizeof(block[0]));
    while (done < total && room_nibbles(writer)) {
        uint64_t step = MIN(MIN(total - done, room_nibbles(writer) / 2), sizeof(block) - sizeof(block[0]));
        memcpy(writer->buffer + (writer->produced_nibbles - writer->origin_nibbles) / 2,
               (const char *)block + done % sizeof(block[0]), step);
        done += step;
        advance(writer, 2 * step);
    }
    writer->produced_nibbles += 2 * (total - done);
}

void tokens_lost(struct token_writer *writer)
{
    if (is_vega())
        put(writer, VEGA_MISC | FIELD(GFX9_SQ_THREAD_TRACE_WORD_MISC__MISC_TOKEN_TYPE, VEGA_MISC_PACKET_LOST), 16);
    else if (settings.chip->generation < SIM_GFX11)
        put(writer, RDNA_MISC | 1 << 16, 24);
    else
        put(writer, RDNA_LONG_TIME | 1 << 8, settings.chip->generation >= SIM_GFX12 ? 64 : 48);
}

void tokens_end_line(struct token_writer *writer)
{
    pad_to(writer, 2 * TRACE_LINE_BYTES);
}
