/* The sources are those of token_formats.c. The lanes of GFX11's events are as real traces show them. */
#include "decode/token_fields.h"

#include "decode/token_formats.h"
#include "gpu/rocm_marker.h"

#define MARKER_EVENT_TYPE_ID 0x35 /* THREAD_TRACE_MARKER. */
#define VGT_EVENT_INITIATOR 0xa2a4

/* GFX9 tells its tokens apart by the lowest four bits. */
enum {
    VEGA_REGISTER = 2,
    VEGA_EVENT = 7,
};

/* In the order of the hardware's wave-type masks. A merged stage has the later one's name. */
static enum hardware_stage stage_of_lane(unsigned lane)
{
    static const uint8_t stages[] = {STAGE_PS, STAGE_VS, STAGE_GS, STAGE_GS, STAGE_HS, STAGE_HS, STAGE_CS};
    return lane < sizeof(stages) ? stages[lane] : STAGE_PS;
}

struct wave_origin token_wave_origin(enum gpu_generation generation, const struct token *start)
{
    bool is_graphics, is_first_engine;
    unsigned lane, pipe, count = BITS(start->bits, generation == GPU_GFX9 ? 22 : 25, 7);
    if (generation == GPU_GFX9 || generation == GPU_GFX12) {
        unsigned dispatcher = BITS(start->bits, generation == GPU_GFX9 ? 16 : 20, 5);
        is_graphics = dispatcher >> 4;
        lane = dispatcher & 15;
        pipe = dispatcher & 3;
        is_first_engine = BITS(dispatcher, 2, 1) == (generation == GPU_GFX12);
    } else {
        is_graphics = BITS(start->bits, 24, 1);
        lane = BITS(start->bits, 18, 4);
        pipe = BITS(start->bits, 21, 2);
        is_first_engine = BITS(start->bits, 23, 1);
    }
    /* A count of threads is at most 64, and the values above it are codes. */
    bool is_context_switch = generation == GPU_GFX9 ? count > 64 : count >= 66 && count < 90;
    if (is_graphics)
        return (struct wave_origin){0, lane, stage_of_lane(lane), is_context_switch};
    return (struct wave_origin){pipe | (is_first_engine ? 1 : 2) << 2, 0, STAGE_CS, is_context_switch};
}

bool token_detailed_place(enum gpu_generation generation, const struct token *token, struct detailed_place *out)
{
    if (generation == GPU_GFX9) {
        *out = (struct detailed_place){FIELD_OF(ROCM_FILE_CU, (uint32_t)token->bits), 0xf};
        return token->offset_nibbles == 0 && BITS(token->bits, 0, 13) == ROCM_FILE_MAGIC;
    }
    unsigned wgp_bits = token_format_of(generation)->wave_start.cu.count;
    *out = (struct detailed_place){BITS(token->bits, 15, wgp_bits) | BITS(token->bits, 19, 1) << wgp_bits,
                                   1 << BITS(token->bits, 13, 2)};
    return token->kind == TOKEN_HEADER;
}

bool token_compute_write(enum gpu_generation generation, const struct token *token, struct compute_write *out)
{
    uint8_t pipe = extract(token->bits, token_format_of(generation)->register_pipe);
    if (generation == GPU_GFX9) {
        *out = (struct compute_write){pipe, BITS(token->bits, 9, 7), BITS(token->bits, 16, 32)};
        return BITS(token->bits, 0, 4) != VEGA_REGISTER;
    }
    *out = (struct compute_write){pipe, BITS(token->bits, 16, 16), extract(token->bits, REGISTER_TOKEN_DATA)};
    return BITS(token->bits, 15, 1);
}

bool token_sends_marker_event(enum gpu_generation generation, const struct token *token)
{
    uint64_t bits = token->bits;
    if (generation == GPU_GFX9)
        return BITS(bits, 0, 4) == VEGA_REGISTER && BITS(bits, 5, 4) == 0 &&
               BITS(bits, 16, 16) == VGT_EVENT_INITIATOR && BITS(bits, 32, 6) == MARKER_EVENT_TYPE_ID;
    /* The pipe, the micro engine and the kind of initiator are all 0 for an event on the first graphics ring. */
    return token->kind == TOKEN_REGISTER_INIT && BITS(bits, 14, 6) == 0 && BITS(bits, 20, 6) == MARKER_EVENT_TYPE_ID;
}

uint64_t token_new_pc(const struct token *token)
{
    return BITS(token->bits, 16, 46) * 4;
}

bool token_lane_event(enum gpu_generation generation, const struct token *token, struct lane_event *out)
{
    uint64_t bits = token->bits;
    if (generation == GPU_GFX9) {
        *out = (struct lane_event){BITS(bits, 6, 3), BITS(bits, 10, 6) == MARKER_EVENT_TYPE_ID};
        return BITS(bits, 0, 4) == VEGA_EVENT;
    }
    bool is_marker = token->kind == TOKEN_EVENT_SYNC || BITS(bits, 18, 6) == MARKER_EVENT_TYPE_ID;
    bool is_second_report = BITS(bits, 11, 1); /* At the bottom of the pipe. */
    *out = (struct lane_event){BITS(bits, 14, 4), is_marker && !is_second_report};
    return BITS(bits, 12, 2) == 0;
}

bool token_gpu_ticks(enum gpu_generation generation, const struct token *token, uint64_t *ticks_out, unsigned *bits_out)
{
    bool is_gfx10 = generation == GPU_GFX10 || generation == GPU_GFX10_3;
    *bits_out = is_gfx10 ? 48 : generation == GPU_GFX12 ? 52 : 36;
    *ticks_out = BITS(token->bits, is_gfx10 ? 16 : 12, *bits_out);
    return generation != GPU_GFX9 && (!is_gfx10 || BITS(token->bits, 14, 2) == 2);
}
