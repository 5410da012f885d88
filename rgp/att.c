/* ROCm has the GPU write its header and its code-object markers into the trace. Ours are known only once the work has
 * run, so they go into the file, as register tokens that take no time. */
#include "rgp/att.h"

#include "decode/tokens.h"
#include "gpu/registers.h"
#include "gpu/rocm_marker.h"

#include <endian.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHUNK_BYTES (256u << 10)
#define HARDWARE_HEADER_BYTES 8

/* A register token, as real traces have it for a write to userdata: what it is, the register, the value. */
#define VEGA_WRITE 0x8c82u
#define RDNA_WRITE 0x1009u
#define ADDRESS_SHIFT 16
#define VALUE_SHIFT 32

/* The bit of a token that tells USERDATA_0 and _1 from _2 and _3. */
#define PAIR_BIT (ADDRESS_SHIFT + 1)

bool att_set_init(struct att_set *set, const struct capture *capture)
{
    *set = (struct att_set){.capture = capture};
    return rgp_list_loads(&set->loads, &capture->trace);
}

void att_set_finish(struct att_set *set)
{
    free(set->loads.items);
}

size_t att_file_count(const struct att_set *set)
{
    return set->capture ? set->capture->trace.engine_count + set->loads.count : 0;
}

void att_file_name(const struct att_set *set, size_t file, const char *stem, char name[NAME_MAX + 1])
{
    const struct capture_trace *trace = &set->capture->trace;
    if (file < trace->engine_count)
        snprintf(name, NAME_MAX + 1, "%s_se%u.att", stem, trace->engines[file].index);
    else
        snprintf(name, NAME_MAX + 1, "%s_code_id%zu.elf", stem, file - trace->engine_count + 1);
}

static bool is_vega(const struct att_set *set)
{
    return set->capture->device->gpu.generation == GPU_GFX9;
}

static void add_qword(struct bytes *out, uint64_t value)
{
    value = htole64(value);
    bytes_add(out, &value, sizeof(value));
}

static void add_word(struct bytes *out, const struct att_set *set, uint32_t word)
{
    add_qword(out, (is_vega(set) ? VEGA_WRITE : RDNA_WRITE) | GFX9_SQ_THREAD_TRACE_USERDATA_2 / 4 << ADDRESS_SHIFT |
                       (uint64_t)word << VALUE_SHIFT);
}

static void add_agent(struct bytes *out, const struct att_set *set, enum rocm_agent_type type, uint32_t value)
{
    add_word(out, set, ROCM_AGENT | FIELD(ROCM_TYPE, type) | FIELD(ROCM_DATA, value));
}

static void add_load(struct bytes *out, const struct att_set *set, const struct code_object *load)
{
    const struct capture_shader *last = &load->pipeline->stages[load->stages[load->stage_count - 1]];
    uint64_t size_bytes = last->binding.address + last->size_bytes - load->base_address;
    const uint32_t fields[][2] = {
        {ROCM_CODE_ADDRESS_LOW, load->base_address},
        {ROCM_CODE_ADDRESS_HIGH, load->base_address >> 32},
        {ROCM_CODE_SIZE_LOW, size_bytes},
        {ROCM_CODE_SIZE_HIGH, size_bytes >> 32},
        {ROCM_CODE_TAIL, ROCM_TAIL_FROM_START | FIELD(ROCM_TAIL_ID, load - set->loads.items + 1)},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(fields); i++) {
        add_word(out, set, ROCM_CODE_OBJECT | FIELD(ROCM_TYPE, fields[i][0]));
        add_word(out, set, fields[i][1]);
    }
}

/* Returns how many bytes of the stream it has taken. */
static size_t add_opening(struct bytes *out, const struct att_set *set, const struct capture_engine *engine)
{
    const struct capture *capture = set->capture;
    size_t taken_bytes = is_vega(set) || engine->size_bytes < HARDWARE_HEADER_BYTES ? 0 : HARDWARE_HEADER_BYTES;
    if (is_vega(set))
        add_qword(out, ROCM_FILE_MAGIC | FIELD(ROCM_FILE_FAMILY, ROCM_FAMILY_BEFORE_MI300) |
                           FIELD(ROCM_FILE_SIMDS, engine->detailed_simd_mask) |
                           FIELD(ROCM_FILE_CU, engine->detailed_unit) | FIELD(ROCM_FILE_ENGINE, engine->index));
    bytes_add(out, engine->tokens, taken_bytes);
    add_word(out, set, ROCM_MAGIC);
    add_word(out, set, ROCM_VERSION);
    add_agent(out, set, ROCM_AGENT_CLOCK_KHZ, capture->device->gpu.report.gpu_counter_khz);
    if (is_vega(set) && capture->trace.counters)
        add_agent(out, set, ROCM_AGENT_COUNTER_INTERVAL, capture->trace.counters->interval_clocks);
    ARRAY_FOR_EACH (load, &set->loads)
        add_load(out, set, load);
    return taken_bytes;
}

/* RGP's markers leave the two registers on which ROCm's decoder listens, and our clock markers take their place.
 * Returns the offset of the next bit to flip for that. */
static uint64_t next_flip(struct token_reader *reader)
{
    struct token token;
    return token_reader_next(reader, &token) ? token.offset_nibbles * 4 + PAIR_BIT : UINT64_MAX;
}

static int write_tokens(int fd, const struct att_set *set, const struct capture_engine *engine, size_t done_bytes)
{
    uint8_t *chunk = malloc(CHUNK_BYTES);
    struct token_reader reader;
    token_reader_init(&reader, set->capture->device->gpu.generation, engine->tokens, engine->size_bytes);
    reader.wanted_kinds = TOKEN_KIND_BIT(TOKEN_USERDATA) | TOKEN_KIND_BIT(TOKEN_SPARE_USERDATA);
    int error = chunk ? 0 : ENOMEM;
    for (uint64_t flip = next_flip(&reader); !error && done_bytes < engine->size_bytes;) {
        size_t size_bytes =
            engine->size_bytes - done_bytes < CHUNK_BYTES ? engine->size_bytes - done_bytes : CHUNK_BYTES;
        memcpy(chunk, (const char *)engine->tokens + done_bytes, size_bytes);
        for (; flip / 8 < done_bytes + size_bytes; flip = next_flip(&reader))
            if (flip / 8 >= done_bytes)
                chunk[flip / 8 - done_bytes] ^= 1u << flip % 8;
        error = write_whole(fd, chunk, size_bytes);
        done_bytes += size_bytes;
    }
    free(chunk);
    return error;
}

int att_file_write(const struct att_set *set, size_t file, int fd)
{
    const struct capture_trace *trace = &set->capture->trace;
    const struct capture_engine *engine = file < trace->engine_count ? &trace->engines[file] : NULL;
    struct bytes out = {0};
    size_t taken_bytes = 0;
    if (engine)
        taken_bytes = add_opening(&out, set, engine);
    else
        code_object_write(&out, &set->loads.items[file - trace->engine_count], set->capture->device->gpu.generation);
    int error = out.failed ? ENOMEM : write_whole(fd, out.data.items, out.data.count);
    free(out.data.items);
    return error || !engine ? error : write_tokens(fd, set, engine, taken_bytes);
}
