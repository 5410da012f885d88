#include "sim/engine/registers.h"

#include "gpu/field.h"
#include "gpu/registers.h"
#include "sim/engine/recorder.h"
#include "sim/engine/spm.h"
#include "sim/engine/trace.h"

#define BROADCAST_ALL                                                                      \
    (GFX9_GRBM_GFX_INDEX__SE_BROADCAST_WRITES | GFX9_GRBM_GFX_INDEX__SH_BROADCAST_WRITES | \
     GFX9_GRBM_GFX_INDEX__INSTANCE_BROADCAST_WRITES)
#define SPM_STATE_STOP 2

static uint32_t values[REGISTERS_END / 4];
static uint32_t grbm_index = BROADCAST_ALL;

bool registers_broadcasting(void)
{
    return (grbm_index & BROADCAST_ALL) == BROADCAST_ALL;
}

uint32_t registers_selected_engines(void)
{
    if (grbm_index & GFX9_GRBM_GFX_INDEX__SE_BROADCAST_WRITES)
        return (1u << MAX_ENGINES) - 1;
    uint32_t engine = FIELD_OF(GFX9_GRBM_GFX_INDEX__SE_INDEX, grbm_index);
    return engine < MAX_ENGINES ? 1u << engine : 0;
}

static bool is_userdata(uint32_t address)
{
    return address >= GFX10_SQ_THREAD_TRACE_USERDATA_0 && address <= GFX10_SQ_THREAD_TRACE_USERDATA_7;
}

static void check_exists(const struct stream *stream, uint32_t address)
{
    if (address >= REGISTERS_END)
        stream_violation(stream, "malformed packet: there is no register at %x", address);
}

static void check_cam_reset(const struct stream *stream, const struct register_write *write)
{
    if (write->address < UCONFIG_REGISTERS || (write->form != FORM_SET && write->form != FORM_PAIRS))
        return;
    if (stream->ip == IP_COMPUTE && write->resets_cam)
        stream_violation(stream, "the CAM-reset bit is set on a compute ring, for register %05x", write->address);

    /* RADV 22.3 sets the predicate bit by mistake. */
    bool excused = write->predicated && settings.radv_trace_mode;
    if (stream->ip == IP_GFX && settings.chip->generation >= SIM_GFX10 && !write->resets_cam && !excused &&
        (is_userdata(write->address) || trace_owns_register(write->address) || spm_needs_cam_reset(write->address)))
        stream_violation(stream, "the CAM-reset bit is missing on a graphics ring, for register %05x", write->address);
}

static void check_write(const struct stream *stream, const struct register_write *write)
{
    check_exists(stream, write->address);
    check_cam_reset(stream, write);
    if (write->address < SH_REGISTERS && write->form != FORM_COPY_PERF)
        stream_violation(stream, "the privileged register %05x is written without COPY_DATA to PERF", write->address);

    enum generation generation = settings.chip->generation;
    if (write->address == GFX10_CP_PERFMON_CNTL && (generation == SIM_GFX10 || generation == SIM_GFX10_3) &&
        FIELD_OF(GFX10_CP_PERFMON_CNTL__SPM_PERFMON_STATE, write->value) == SPM_STATE_STOP)
        stream_violation(stream, "SPM is stopped on GFX10, where it must count until the reset");
}

void registers_write(struct stream *stream, struct register_write write)
{
    static const char *const forms[] = {"set", "pairs", "copy-perf", "copy", "write-data", "load"};
    const char *cam = write.resets_cam ? "+cam" : "";
    if (is_marker_register(write.address))
        stream_effect(stream, "userdata %08x %s%s", write.value, forms[write.form], cam);
    else
        stream_effect(stream, "reg %05x %08x %s%s", write.address, write.value, forms[write.form], cam);
    check_write(stream, &write);

    values[write.address / 4] = write.value;
    if (write.address == GFX9_GRBM_GFX_INDEX)
        grbm_index = write.value;
    else if (is_userdata(write.address))
        recorder_userdata(stream, write.address, write.value);
    else if (trace_owns_register(write.address))
        trace_write_register(stream, write.address, write.value);
    else if (write.address == GFX9_COMPUTE_THREAD_TRACE_ENABLE && stream->ip == IP_COMPUTE)
        trace_set_compute_enable(stream, write.value & 1);
    else if (write.address >= SPM_FIRST_REGISTER)
        spm_write_register(stream, write.address, write.value, grbm_index);
}

uint32_t registers_read(const struct stream *stream, uint32_t address)
{
    check_exists(stream, address);
    return trace_owns_register(address) ? trace_read_register(address) : values[address / 4];
}

void registers_set_bits(uint32_t address, uint32_t bits)
{
    values[address / 4] |= bits;
}
