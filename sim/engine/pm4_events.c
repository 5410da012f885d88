/* The packets that send events down the pipeline. Work ends as it is launched, so each event acts at once. */
#include "gpu/registers.h"
#include "sim/clock.h"
#include "sim/engine/events.h"
#include "sim/engine/memory.h"
#include "sim/engine/pm4.h"
#include "sim/engine/recorder.h"
#include "sim/engine/registers.h"
#include "sim/engine/trace.h"

#define EVENT_MASK 0x3fu
#define COUNTER_VALID (UINT64_C(1) << 63)

/* No shader runs, so every counter of a query is zero. */
static void write_occlusion_counters(struct stream *stream, uint64_t address)
{
    for (unsigned backend = 0; backend < settings.chip->backends.count; backend++)
        if (settings.chip->backends.enabled_mask >> backend & 1)
            memory_store(stream, address + 16 * backend, COUNTER_VALID, 8);
}

static void write_counters(struct stream *stream, unsigned event, uint64_t address)
{
    enum {
        PIPELINE_STATISTICS = 11,
        INDEX_STREAMOUT_STATISTICS = 3
    };
    unsigned type = event & EVENT_MASK;
    if (type == EVENT_OCCLUSION_DONE || type == EVENT_OCCLUSION_DUMP) {
        write_occlusion_counters(stream, address);
    } else if (type == EVENT_SAMPLE_PIPELINE_STATISTICS) {
        memory_fill(stream, address, 0, PIPELINE_STATISTICS * sizeof(uint64_t));
    } else if ((event >> 8 & 0xf) == INDEX_STREAMOUT_STATISTICS) {
        memory_store(stream, address, COUNTER_VALID, 8);
        memory_store(stream, address + 8, COUNTER_VALID, 8);
    }
}

void pm4_event(struct stream *stream, const struct packet *packet)
{
    unsigned type = packet->body[0] & EVENT_MASK;
    pm4_require_dwords(stream, packet, packet->body_dwords | 1);
    stream_effect(stream, "event %02x", type);
    /* RADV 25.0 sends it by mistake. */
    if (type == EVENT_PERFCOUNTER_STOP && settings.chip->generation == SIM_GFX11 && !settings.radv_trace_mode)
        stream_violation(stream, "PERFCOUNTER_STOP is sent on GFX11.0");
    recorder_event(stream, type);

    if (packet->body_dwords == 3)
        write_counters(stream, packet->body[0], packet_qword(packet, 1));
    else if (type == EVENT_STREAMOUT_FLUSH)
        registers_set_bits(GFX9_CP_STRMOUT_CNTL, GFX9_CP_STRMOUT_CNTL__OFFSET_UPDATE_DONE);
    else if (type == EVENT_TRACE_START || type == EVENT_TRACE_STOP || type == EVENT_TRACE_FINISH)
        trace_event(stream, type);
}

void pm4_occlusion_sample(struct stream *stream, const struct packet *packet)
{
    pm4_note(stream, packet);
    write_occlusion_counters(stream, packet_qword(packet, 0));
}

/* `selects` has the kind of data in its top three bits. */
static void release(struct stream *stream, uint32_t event, uint32_t selects, uint64_t address, uint64_t value)
{
    enum {
        NOTHING,
        VALUE_32,
        VALUE_64,
        TIMESTAMP,
        CP_COUNTER,
        GDS
    };
    unsigned kind = selects >> 29;
    stream_effect(stream, "release %02x", event & EVENT_MASK);
    if (kind > GDS)
        stream_violation(stream, "malformed packet: an end-of-pipe event has no data selection %u", kind);
    if (kind == NOTHING)
        return;

    unsigned size_bytes = kind == VALUE_32 || kind == GDS ? 4 : 8;
    if (address % size_bytes)
        stream_violation(stream, "malformed packet: an end-of-pipe write is not aligned to its %u bytes", size_bytes);
    if (kind >= TIMESTAMP)
        value = kind == GDS ? 0 : clock_gpu_ticks();
    memory_store(stream, address, value, size_bytes);
}

void pm4_release(struct stream *stream, const struct packet *packet)
{
    pm4_require_dwords(stream, packet, settings.chip->generation >= SIM_GFX9 ? 7 : 6);
    release(stream, packet->body[0], packet->body[1], packet_qword(packet, 2), packet_qword(packet, 4));
}

static uint64_t short_address(const struct packet *packet)
{
    return join_dwords(packet->body[1], packet->body[2] & 0xffff);
}

void pm4_end_of_pipe(struct stream *stream, const struct packet *packet)
{
    release(stream, packet->body[0], packet->body[2], short_address(packet), packet_qword(packet, 3));
}

void pm4_end_of_shader(struct stream *stream, const struct packet *packet)
{
    enum {
        STORE_VALUE = 2
    };
    stream_effect(stream, "release %02x", packet->body[0] & EVENT_MASK);
    memory_store(stream, short_address(packet), packet->body[2] >> 29 == STORE_VALUE ? packet->body[3] : 0, 4);
}

void pm4_acquire(struct stream *stream, const struct packet *packet)
{
    bool has_cache_control = settings.chip->generation >= SIM_GFX10;
    pm4_require_dwords(stream, packet, has_cache_control ? 7 : 6);
    stream_effect(stream, "acquire %08x %08x", packet->body[0], has_cache_control ? packet->body[6] : 0);
}
