/* How the engines know again the events that load_annotations listed. */
#pragma once

#include "decode/markers.h"
#include "decode/token_fields.h"

static inline uint64_t key_of_event(const struct marker *event)
{
    return event->words[1] | (uint64_t)event->words[2] << 32;
}

/* ROCm's streams have no markers, but its queues write the shader's address for each dispatch. */
static inline bool begins_unmarked_dispatch(enum gpu_generation generation, const struct token *token,
                                            uint8_t *pipe_out)
{
    struct compute_write write;
    if (token->kind != TOKEN_REGISTER || !token_compute_write(generation, token, &write))
        return false;
    *pipe_out = write.pipe;
    return write.index == COMPUTE_PGM_LO;
}
