/* The IBs of one job on one ring, as they run. All of sim/engine runs on the GPU thread, without the device lock. */
#pragma once

#include "sim/report.h"
#include "sim/settings.h"

#define MAX_IB_DWORDS 0xfffffu

struct ib {
    uint64_t address;
    uint32_t size_bytes;
};

struct cursor {
    const uint32_t *next, *end;
    uint64_t end_address;
};

struct stream {
    struct job *job;
    enum ip ip;
    unsigned ring;
    struct ib *ibs;
    unsigned ib_count, ibs_begun;

    struct cursor cursor, caller; /* `caller.next` is set inside an IB2. */
    uint64_t packet_address;
    unsigned jumps;
    bool waiting, ended;
    int64_t wait_deadline_ns, hold_deadline_ns;

    bool skips_predicated;
    uint64_t indirect_base;
    const struct mapping *recent_mappings[8];
    unsigned mappings_found;
};

/* True once the stream has ended, false while it waits. */
bool stream_run(struct stream *stream);

/* Goes on in another IB: for good, or until that IB ends if `returns`. */
void stream_jump(struct stream *stream, struct ib target, bool returns);

/* Takes a packet's dwords from the IB. */
const uint32_t *stream_take(struct stream *stream, size_t dwords);

/* Makes the present packet run again later, unless the comparison, which PM4 and SDMA code alike, holds. */
void stream_wait_for(struct stream *stream, unsigned function, uint64_t value, uint64_t reference);
bool stream_compare(const struct stream *stream, unsigned function, uint64_t value, uint64_t reference);

_Noreturn void stream_violation(const struct stream *stream, const char *format, ...) PRINTF_LIKE(2);

/* Writes the job's line unless the last effect was this stream's too. */
void stream_announce(const struct stream *stream);

#define stream_effect(stream, ...) \
    (settings.effects_path ? (stream_announce(stream), report_line(LOG_EFFECTS, __VA_ARGS__)) : (void)0)
