#include "sim/engine/stream.h"

#include "sim/clock.h"
#include "sim/engine/memory.h"
#include "sim/engine/pm4.h"
#include "sim/engine/registers.h"
#include "sim/engine/sdma.h"
#include "sim/engine/trace.h"
#include "sim/kernel/info.h"
#include "sim/kernel/job.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

/* The shortest job timeout of any kernel. */
#define WAIT_TIMEOUT_NS (2 * NS_PER_SECOND)
#define MAX_JUMPS (1u << 20)

static const struct stream *announced;

void stream_violation(const struct stream *stream, const char *format, ...)
{
    char what[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(what, sizeof(what), format, arguments);
    va_end(arguments);
    violation("%s (ip=%s ring=%u ctx=%u seq=%" PRIu64 " packet=%" PRIx64 ")", what, ip_names[stream->ip], stream->ring,
              stream->job->context_id, stream->job->sequence, stream->packet_address);
}

void stream_announce(const struct stream *stream)
{
    if (announced != stream)
        report_line(LOG_EFFECTS, "job ip=%s ring=%u ctx=%u seq=%" PRIu64, ip_names[stream->ip], stream->ring,
                    stream->job->context_id, stream->job->sequence);
    announced = stream;
}

static void enter(struct stream *stream, struct ib ib)
{
    const struct ring_rules *rules = &ring_rules[stream->ip];
    if (!ib.size_bytes || ib.size_bytes % rules->ib_size_alignment_bytes)
        stream_violation(stream, "an IB of %u bytes is not padded to a multiple of %u", ib.size_bytes,
                         rules->ib_size_alignment_bytes);
    if (ib.address % rules->ib_start_alignment_bytes)
        stream_violation(stream, "the IB at %" PRIx64 " is not aligned to %u bytes", ib.address,
                         rules->ib_start_alignment_bytes);
    const uint32_t *words = memory_view(stream, "the IB", ib.address, ib.size_bytes, ACCESS_READ);
    stream->cursor = (struct cursor){words, words + ib.size_bytes / 4, ib.address + ib.size_bytes};
}

void stream_jump(struct stream *stream, struct ib target, bool returns)
{
    if (++stream->jumps > MAX_JUMPS)
        stream_violation(stream, "the chain of IBs never ends");
    if (returns && (stream->ip != IP_GFX || stream->caller.next))
        stream_violation(stream, "an IB2 call is possible only from the first level of a graphics ring");
    if (returns)
        stream->caller = stream->cursor;
    enter(stream, target);
}

const uint32_t *stream_take(struct stream *stream, size_t dwords)
{
    const uint32_t *words = stream->cursor.next;
    if (dwords > (size_t)(stream->cursor.end - words))
        stream_violation(stream, "malformed packet: it runs past the end of its IB");
    stream->cursor.next += dwords;
    return words;
}

bool stream_compare(const struct stream *stream, unsigned function, uint64_t value, uint64_t reference)
{
    const bool results[] = {true,
                            value < reference,
                            value <= reference,
                            value == reference,
                            value != reference,
                            value >= reference,
                            reference < value};
    if (function >= COUNT_OF(results))
        stream_violation(stream, "malformed packet: no comparison has the number %u", function);
    return results[function];
}

void stream_wait_for(struct stream *stream, unsigned function, uint64_t value, uint64_t reference)
{
    stream->waiting = !stream_compare(stream, function, value, reference);
    if (!stream->waiting)
        stream->wait_deadline_ns = 0;
    else if (!stream->wait_deadline_ns)
        stream->wait_deadline_ns = clock_now_ns() + WAIT_TIMEOUT_NS;
    else if (clock_now_ns() > stream->wait_deadline_ns)
        stream_violation(stream, "a wait never ends: %" PRIx64 " against %" PRIx64 " with comparison %u", value,
                         reference, function);
}

/* False when no packet is left. */
static bool find_packet(struct stream *stream)
{
    while (stream->cursor.next == stream->cursor.end) {
        if (stream->caller.next) {
            stream->cursor = stream->caller;
            stream->caller.next = NULL;
        } else if (stream->ibs_begun < stream->ib_count) {
            enter(stream, stream->ibs[stream->ibs_begun++]);
        } else {
            return false;
        }
    }
    stream->packet_address = stream->cursor.end_address - 4 * (uint64_t)(stream->cursor.end - stream->cursor.next);
    return true;
}

bool stream_run(struct stream *stream)
{
    if (stream->ended)
        return true;
    bool is_pm4 = stream->ip != IP_SDMA;
    if (!stream->ibs_begun) {
        announced = NULL;
        stream_announce(stream);
        if (is_pm4)
            trace_check_resident(stream);
    }

    while (find_packet(stream)) {
        const uint32_t *packet = stream->cursor.next;
        (is_pm4 ? pm4_execute : sdma_execute)(stream);
        if (stream->waiting) {
            stream->cursor.next = packet;
            stream->waiting = false;
            return false;
        }
    }
    if (is_pm4 && !registers_broadcasting())
        stream_violation(stream, "the job ends with GRBM_GFX_INDEX off broadcast");
    stream->ended = true;
    return true;
}
