/* Starting and stopping the thread trace, and reading what it reports. */
#pragma once

#include "pm4/sqtt_config.h"
#include "pm4/stream.h"

#define SQTT_STREAM_DWORDS (2048 + PM4_COUNTERS_DWORDS) /* Enough for a start or a stop on any chip. */

struct sqtt_result {
    uint64_t written_bytes; /* With two buffers: in the one that was being filled. */
    uint64_t dropped_bytes; /* An estimate, and only meaningful when full. */
    bool full;              /* Only meaningful with one buffer. */
    bool translation_error;
};

/* Each writes a whole, padded IB. False, and nothing to submit, for a bad configuration or too small a stream. */
__attribute__((warn_unused_result)) bool sqtt_emit_start(struct pm4_stream *stream, const struct gpu_info *info,
                                                         const struct sqtt_config *config);
__attribute__((warn_unused_result)) bool sqtt_emit_stop(struct pm4_stream *stream, const struct gpu_info *info,
                                                        const struct sqtt_config *config);

/* In place of the stop, after a reset that may or may not have ended the trace. It waits for nothing that only a
 * running trace would give, and saves no tokens. */
__attribute__((warn_unused_result)) bool sqtt_emit_abort(struct pm4_stream *stream, const struct gpu_info *info,
                                                         const struct sqtt_config *config);

struct sqtt_result sqtt_read_result(const struct gpu_info *info, const struct sqtt_config *config, unsigned engine,
                                    const struct sqtt_readback *readback);
