/* Starting and stopping the thread trace, and reading what it reports. */
#pragma once

#include "gpu/info.h"
#include "pm4/stream.h"

#define SQTT_ALIGN_BYTES 4096u
#define SQTT_MIN_ENGINE_BYTES (128u << 10)
#define SQTT_STREAM_DWORDS 1024 /* Enough for a start or a stop on any chip. */

/* One buffer: a page with a struct sqtt_readback for each engine, then the tokens of each traceable engine. */
struct sqtt_config {
    uint64_t address;
    uint64_t engine_bytes;
    bool instruction_tokens;
};

struct sqtt_readback {
    uint32_t write_pointer, status, counter;
};

struct sqtt_result {
    uint64_t written_bytes;
    uint64_t dropped_bytes; /* An estimate, and only meaningful when full. */
    bool full;
    bool translation_error;
};

uint64_t sqtt_max_engine_bytes(const struct gpu_info *info);

/* Where an engine's tokens start. For `info->engine_count` this is the size of the buffer. */
uint64_t sqtt_engine_offset(const struct gpu_info *info, const struct sqtt_config *config, unsigned engine);

/* Each writes a whole, padded IB. False, and nothing to submit, for a bad configuration or too small a stream. */
__attribute__((warn_unused_result)) bool sqtt_emit_start(struct pm4_stream *stream, const struct gpu_info *info,
                                                         const struct sqtt_config *config);
__attribute__((warn_unused_result)) bool sqtt_emit_stop(struct pm4_stream *stream, const struct gpu_info *info,
                                                        const struct sqtt_config *config);

struct sqtt_result sqtt_read_result(const struct gpu_info *info, const struct sqtt_config *config, unsigned engine,
                                    const struct sqtt_readback *readback);
