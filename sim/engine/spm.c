/* The samples are written when counting ends. Their number comes from the settings, so that no test depends on how
 * long a frame took, and their timestamps are spread over the real time. */
#include "sim/engine/spm.h"

#include "gpu/field.h"
#include "gpu/registers.h"
#include "sim/clock.h"
#include "sim/engine/memory.h"
#include "sim/engine/registers.h"
#include "sim/engine/spm_blocks.h"
#include "sim/kernel/device.h"
#include "sim/kernel/job.h"

#include <stdlib.h>
#include <string.h>

#define LINE_VALUES 16
#define LINE_BYTES 32u
#define RAM_LINES 256
#define STATE_COUNTING 1

struct segment {
    uint16_t ram[RAM_LINES * LINE_VALUES];
    uint32_t next_dword;
};

static struct segment segments[SPM_GLOBAL_SEGMENT + 1];
static bool counting, pointer_is_stale;
static uint64_t began_ticks;

struct ring {
    uint8_t *memory;
    uint32_t size_bytes, interval_clocks;
    uint32_t lines[SPM_GLOBAL_SEGMENT + 1], sample_lines;
};

static bool is_gfx11(void)
{
    return settings.chip->generation >= SIM_GFX11;
}

static uint32_t address_port(bool global)
{
    if (is_gfx11())
        return global ? GFX11_RLC_SPM_GLOBAL_MUXSEL_ADDR : GFX11_RLC_SPM_SE_MUXSEL_ADDR;
    return global ? GFX10_RLC_SPM_GLOBAL_MUXSEL_ADDR : GFX10_RLC_SPM_SE_MUXSEL_ADDR;
}

bool spm_needs_cam_reset(uint32_t address)
{
    /* RADV 22.3 leaves it out for some of these. */
    return !settings.radv_trace_mode && address >= SPM_FIRST_REGISTER &&
           (address == address_port(false) || spm_is_select(address));
}

/* The data port follows the address port. */
static void write_port(const struct stream *stream, unsigned index, uint32_t address, uint32_t value)
{
    struct segment *segment = &segments[index];
    uint32_t port = address_port(index == SPM_GLOBAL_SEGMENT);
    if (address == port)
        segment->next_dword = value;
    if (address != port + 4)
        return;
    uint32_t last_dword = settings.chip->generation >= SIM_GFX12 ? GFX12_RLC_SPM_SE_MUXSEL_ADDR__ADDR
                          : is_gfx11()                           ? sizeof(segment->ram) / 4 - 1
                          : index == SPM_GLOBAL_SEGMENT          ? GFX10_RLC_SPM_GLOBAL_MUXSEL_ADDR__PERFMON_SEL_ADDR
                                                                 : GFX10_RLC_SPM_SE_MUXSEL_ADDR__PERFMON_SEL_ADDR;
    if (segment->next_dword > last_dword)
        stream_violation(stream, "a write beyond the end of a muxsel RAM");
    memcpy(&segment->ram[2 * (size_t)segment->next_dword++], &value, sizeof(value));
}

static void read_segment_sizes(const struct stream *stream, struct ring *ring)
{
    uint32_t sizes = registers_read(stream, is_gfx11() ? GFX11_RLC_SPM_PERFMON_SEGMENT_SIZE
                                                       : GFX10_RLC_SPM_PERFMON_GLB_SEGMENT_SIZE);
    uint32_t each_engine = registers_read(stream, GFX10_RLC_SPM_PERFMON_SE3TO0_SEGMENT_SIZE);
    ring->sample_lines = ring->lines[SPM_GLOBAL_SEGMENT] =
        is_gfx11() ? FIELD_OF(GFX11_RLC_SPM_PERFMON_SEGMENT_SIZE__GLOBAL_NUM_SEGMENT, sizes)
                   : FIELD_OF(GFX10_RLC_SPM_PERFMON_GLB_SEGMENT_SIZE__GLOBAL_NUM_LINE, sizes);
    for (unsigned engine = 0; engine < settings.chip->shaders.engines; engine++) {
        ring->lines[engine] = is_gfx11() ? FIELD_OF(GFX11_RLC_SPM_PERFMON_SEGMENT_SIZE__SE_NUM_SEGMENT, sizes)
                                         : each_engine >> 8 * engine & 0xff;
        ring->sample_lines += ring->lines[engine];
    }
    uint32_t total = sizes & (is_gfx11() ? GFX11_RLC_SPM_PERFMON_SEGMENT_SIZE__TOTAL_NUM_SEGMENT
                                         : GFX10_RLC_SPM_PERFMON_GLB_SEGMENT_SIZE__PERFMON_SEGMENT_SIZE);
    if (!total || total != ring->sample_lines)
        stream_violation(stream, "the counters' segments have %u lines, but their total says %u", ring->sample_lines,
                         total);
}

static struct ring find_ring(struct stream *stream)
{
    struct ring ring = {
        .size_bytes = registers_read(stream, GFX10_RLC_SPM_PERFMON_RING_SIZE),
        .interval_clocks = FIELD_OF(GFX10_RLC_SPM_PERFMON_CNTL__PERFMON_SAMPLE_INTERVAL,
                                    registers_read(stream, GFX10_RLC_SPM_PERFMON_CNTL)),
    };
    uint64_t address = join_dwords(registers_read(stream, GFX10_RLC_SPM_PERFMON_RING_BASE_LO),
                                   registers_read(stream, GFX10_RLC_SPM_PERFMON_RING_BASE_HI));
    read_segment_sizes(stream, &ring);
    if ((address | ring.size_bytes) % LINE_BYTES || ring.size_bytes <= ring.sample_lines * LINE_BYTES)
        stream_violation(stream, "the counters' ring is misaligned, or too small for a sample");
    if (ring.interval_clocks < 32)
        stream_violation(stream, "the counters' interval is below 32 clocks");
    ring.memory = memory_view(stream, "the counters' ring", address, ring.size_bytes, ACCESS_WRITE);
    return ring;
}

/* The global segment, then each engine's. */
static struct spm_tap *follow_all(const struct ring *ring)
{
    struct spm_tap *taps = allocate((size_t)ring->sample_lines * LINE_VALUES, sizeof(*taps)), *next = taps;
    for (unsigned step = 0; step <= SPM_GLOBAL_SEGMENT; step++) {
        unsigned index = step ? step - 1 : SPM_GLOBAL_SEGMENT;
        for (unsigned i = 0; i < ring->lines[index] * LINE_VALUES; i++) {
            *next = spm_follow_muxsel(index, segments[index].ram[i]);
            /* A line carries only the even or only the odd halves of the wires. */
            next->mode = next->odd == i / LINE_VALUES % 2 ? next->mode : 0;
            next++;
        }
    }
    return taps;
}

static bool asks_for_timestamp(void)
{
    static const uint16_t muxsels[2][4] = {{0xf0f0, 0xf0f0, 0xf0f0, 0xf0f0}, {0xf840, 0xf841, 0xf842, 0xf843}};
    return memcmp(segments[SPM_GLOBAL_SEGMENT].ram, muxsels[is_gfx11()], sizeof(muxsels[0])) == 0;
}

static void write_samples(struct stream *stream)
{
    struct ring ring = find_ring(stream);
    struct spm_tap *taps = follow_all(&ring);
    uint64_t ticks = clock_gpu_ticks() - began_ticks, count = settings.counter_clocks / ring.interval_clocks;
    uint64_t ring_lines = ring.size_bytes / LINE_BYTES - 1, kept = ring_lines / ring.sample_lines + 1;
    for (uint64_t sample = count > kept ? count - kept : 0; sample < count; sample++) {
        for (uint32_t line = 0; line < ring.sample_lines; line++) {
            uint16_t values[LINE_VALUES];
            for (unsigned i = 0; i < LINE_VALUES; i++)
                values[i] = spm_tap_value(&taps[line * LINE_VALUES + i], sample, ring.interval_clocks);
            uint64_t timestamp = began_ticks + MAX(ticks, count) * (sample + 1) / count;
            if (line == 0 && asks_for_timestamp())
                memcpy(values, &timestamp, sizeof(timestamp));
            memcpy(ring.memory + (1 + (sample * ring.sample_lines + line) % ring_lines) * LINE_BYTES, values,
                   LINE_BYTES);
        }
    }
    bool in_lines = is_gfx11() && settings.chip->generation < SIM_GFX12;
    uint32_t pointer = count * ring.sample_lines % ring_lines * (in_lines ? 1 : LINE_BYTES);
    memcpy(ring.memory, &pointer, sizeof(pointer));
    free(taps);
    pointer_is_stale = is_gfx11();
}

static void start(struct stream *stream)
{
    find_ring(stream);
    device_lock();
    bool has_vmid = stream->job->vm->has_reserved_vmid;
    device_unlock();
    if (!has_vmid)
        stream_violation(stream, "the counters start without a reserved VMID");
    if (pointer_is_stale)
        stream_violation(stream, "the counters start without their write pointer cleared");
    began_ticks = clock_gpu_ticks();
}

void spm_reset(void)
{
    counting = false;
}

void spm_write_register(struct stream *stream, uint32_t address, uint32_t value, uint32_t grbm_index)
{
    if (settings.chip->generation < SIM_GFX10)
        return;
    if (address == GFX10_CP_PERFMON_CNTL) {
        bool counts = FIELD_OF(GFX10_CP_PERFMON_CNTL__SPM_PERFMON_STATE, value) == STATE_COUNTING;
        if (counts != counting)
            (counts ? start : write_samples)(stream);
        counting = counts;
    }
    pointer_is_stale &= address != GFX11_RLC_SPM_RING_WRPTR;
    for (unsigned index = 0; index <= SPM_GLOBAL_SEGMENT; index++)
        if (index == SPM_GLOBAL_SEGMENT || (registers_selected_engines() >> index & 1))
            write_port(stream, index, address, value);
    spm_write_select(address, value, grbm_index);
}
