#include "analysis/stream.h"

#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#define PART_BYTES (UINT64_C(2) << 20)

void stream_reader_init(struct stream_reader *reader, struct loader *loader, const struct rgp_stream *stream,
                        uint64_t wanted_kinds)
{
    *reader = (struct stream_reader){.loader = loader, .stream = stream, .shows_progress = true};
    token_reader_init(&reader->tokens, loader->input->file.generation, stream->tokens, stream->size_bytes);
    reader->tokens.wanted_kinds = wanted_kinds;
    reader->tokens.pause_nibbles = 2 * PART_BYTES;
}

/* The mapping is of a file and is never written, so whoever needs a page again just gets it again. The part before is
 * given back a second time, since a fault maps pages on both sides of it. */
static void give_back(const struct stream_reader *reader, uint64_t end_bytes)
{
    const uint8_t *begin = reader->stream->tokens + reader->done_bytes - MIN(reader->done_bytes, PART_BYTES);
    const uint8_t *page = begin - (uintptr_t)begin % sysconf(_SC_PAGESIZE);
    madvise((void *)page, reader->stream->tokens + end_bytes - page, MADV_DONTNEED);
}

bool stream_reader_next_part(struct stream_reader *reader)
{
    if (reader->tokens.offset_nibbles < reader->tokens.pause_nibbles) {
        reader->loader->done_bytes += reader->stream->size_bytes - reader->done_bytes;
        return false;
    }
    uint64_t done_bytes = reader->tokens.offset_nibbles / 2;
    give_back(reader, done_bytes);
    struct loader *loader = reader->loader;
    loader->done_bytes += done_bytes - reader->done_bytes;
    uint64_t all_done_bytes = loader->done_bytes;
    if (reader->shows_progress && loader->request->show_progress)
        loader->request->show_progress(MIN(all_done_bytes, loader->total_bytes), loader->total_bytes);
    reader->done_bytes = done_bytes;
    reader->tokens.pause_nibbles += 2 * PART_BYTES;
    return true;
}
