/* What the rarer tokens say, in the same terms for every generation. */
#pragma once

#include "decode/tokens.h"
#include "gpu/shader.h"

/* Work from a graphics ring flows through lanes: one for each hardware stage, and several for pixels. */
#define GRAPHICS_LANES 16

struct wave_origin {
    uint8_t pipe;
    uint8_t lane; /* On a graphics pipe. */
    enum hardware_stage stage;
    bool is_context_switch; /* The token saves or restores a wave, and starts no new one. */
};

struct wave_origin token_wave_origin(enum gpu_generation generation, const struct token *start);

/* The CU or WGP, as in a wave's token, and the SIMDs whose instructions are traced. */
struct detailed_place {
    uint8_t cu, simd_mask;
};

/* False unless the token is a stream's header. On GFX9 only ROCm's tools write one. */
bool token_detailed_place(enum gpu_generation generation, const struct token *token, struct detailed_place *out);

#define COMPUTE_PGM_LO 0xc
#define COMPUTE_PGM_HI 0xd

struct compute_write {
    uint8_t pipe;
    uint32_t index; /* From COMPUTE_DISPATCH_INITIATOR. */
    uint32_t value;
};

/* Of a TOKEN_REGISTER. False unless it is a write to a compute register. */
bool token_compute_write(enum gpu_generation generation, const struct token *token, struct compute_write *out);

/* Of a TOKEN_REGISTER or _INIT: whether a graphics ring sends THREAD_TRACE_MARKER down its lanes here. */
bool token_sends_marker_event(enum gpu_generation generation, const struct token *token);

/* Of a TOKEN_NEW_PC: where a wave has jumped to. */
uint64_t token_new_pc(const struct token *token);

struct lane_event {
    uint8_t lane;
    bool is_marker;
};

/* Of a TOKEN_EVENT or _SYNC. False for the event of a compute ring. */
bool token_lane_event(enum gpu_generation generation, const struct token *token, struct lane_event *out);

/* Of a TOKEN_TIMESTAMP: the low `*bits_out` bits of the GPU's timestamp counter. False if it reads another clock. */
bool token_gpu_ticks(enum gpu_generation generation, const struct token *token, uint64_t *ticks_out,
                     unsigned *bits_out);
