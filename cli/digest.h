/* What a capture holds, added up for `sqtt info`. */
#pragma once

#include "common/capture.h"
#include "decode/markers.h"
#include "rgp/reader.h"

#define DIGEST_EVENT_TYPES 64 /* The last stands for all higher ones. */

struct queue_digest {
    uint64_t counts[QUEUE_EVENT_TYPE_COUNT];
    uint64_t busy_ticks, busy_until;
};

struct pipeline_digest {
    uint64_t hash;
    char name[PIPELINE_NAME_BYTES];
    uint64_t events;
    ARRAY(const struct rgp_shader *) shaders;
};

struct marker_digest {
    uint64_t command_buffers, binds, events, labels, barriers;
    uint64_t events_by_type[DIGEST_EVENT_TYPES];
};

struct digest {
    uint64_t gpu_ticks; /* From the first GPU timestamp to the last. */
    struct queue_digest *queues;
    uint64_t token_bytes, waves, lost_tokens;
    struct marker_digest markers;
    ARRAY(struct pipeline_digest) pipelines; /* Those with the most events first. */
};

/* False when memory runs out. Call digest_finish either way. The digest points into the file. */
bool digest_init(struct digest *digest, const struct rgp_file *file);
void digest_finish(struct digest *digest);

uint64_t digest_nanoseconds(const struct rgp_file *file, uint64_t gpu_ticks);
