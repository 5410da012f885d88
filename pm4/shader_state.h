/* Follows a stream's register writes, to tell which shaders a draw or dispatch runs. */
#pragma once

#include "gpu/info.h"
#include "gpu/shader.h"
#include "pm4/packet.h"

#define SHADER_STATE_REGISTERS 0x400
#define SHADER_MAX_PARTS 3 /* A prolog and the two halves of a merged stage. */

/* A register's last value, and the `epoch` in which it was written (0: never). */
struct tracked_register {
    uint32_t value, epoch;
};

struct shader_state {
    const struct gpu_info *info;
    struct tracked_register sh[SHADER_STATE_REGISTERS], context[SHADER_STATE_REGISTERS];
    uint32_t epoch;  /* Advances at each draw or dispatch that follows a write to a watched register. */
    bool changed[2]; /* For each enum pm4_ring's kind of work: since shader_state_current last ran. */
    bool watched_sh[SHADER_STATE_REGISTERS], watched_context[SHADER_STATE_REGISTERS];
    uint32_t jump_registers[STAGE_COUNT * SHADER_MAX_PARTS],
        jump_register_count;                    /* Watched for the bound shaders only. */
    struct shader_binding earlier_pixel_shader; /* One that seems to be left over from another pipeline. */
    uint32_t ray_functions_id;                  /* The value of the last ANCHOR_RAY_FUNCTIONS. */
    bool traces_rays;                           /* For whoever reads the compute shader's code to set. */
};

void shader_state_init(struct shader_state *state, const struct gpu_info *info);

/* Takes any form of SET_SH_REG or SET_CONTEXT_REG. */
void shader_state_apply(struct shader_state *state, const uint32_t *packet, uint32_t dwords);

void shader_state_for_draw(struct shader_state *state, struct shader_set *shaders);
void shader_state_for_dispatch(struct shader_state *state, enum api_stage stage, uint32_t initiator,
                               struct shader_set *shaders);

/* What a graphics stage finds in a scalar register at its start, or 0 unless that is user data. Until the next
 * shader_state_for_draw, a write to it counts as a change of shaders. */
uint32_t shader_state_jump_target(struct shader_state *state, enum hardware_stage stage, uint32_t sgpr);

/* For a draw that seemed to have no pixel shader, once its other stages' jumps have been followed: a new prolog can
 * look like a new pipeline, but it leaves the jumps' registers alone. The address is 0 if there is indeed none. */
struct shader_binding shader_state_pixel_behind_prolog(const struct shader_state *state);

/* The low half of what may be the traversal shader's address, for the ray-tracing prolog that is bound; or 0. */
uint32_t shader_state_ray_traversal(const struct shader_state *state);

bool shader_state_runs_mesh(const struct shader_state *state);
bool shader_state_writes_colour(const struct shader_state *state);

/* The TRANSITION_ flag of a draw that only changes how an image is stored, or 0. */
uint32_t shader_state_transition(const struct shader_state *state);

/* The size of a direct dispatch as it was asked for: in threads if its last workgroups are partial, as RADV gives it.
 */
void shader_state_dispatch_size(const struct shader_state *state, const uint32_t *packet, uint32_t size[3]);
