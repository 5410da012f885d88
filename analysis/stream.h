/* Reads a stream of the input in parts, and gives each part's pages back, so that memory does not follow its size. */
#pragma once

#include "analysis/loader.h"

struct stream_reader {
    struct token_reader tokens;
    struct loader *loader;
    const struct rgp_stream *stream;
    uint64_t done_bytes;
    bool shows_progress; /* Only the loading thread may. */
};

void stream_reader_init(struct stream_reader *reader, struct loader *loader, const struct rgp_stream *stream,
                        uint64_t wanted_kinds);

/* False at the end of the stream. */
bool stream_reader_next_part(struct stream_reader *reader);

static inline bool stream_reader_next(struct stream_reader *reader, struct token *out)
{
    while (!token_reader_next(&reader->tokens, out))
        if (!stream_reader_next_part(reader))
            return false;
    return true;
}
