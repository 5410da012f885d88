/* The product's start and stop on the simulated device, as they are and spoilt on purpose. */
#include "tests/sim/device.h"

extern "C" {
#include "amdgpu/device.h"
#include "gpu/registers.h"
#include "pm4/sqtt.h"
}

struct OwnTrace {
    OwnTrace(Device &device, pm4_ring ring) : ring(ring), ip(ring == PM4_RING_COMPUTE ? COMPUTE : GFX)
    {
        shared_device shared;
        problem refusal;
        EXPECT_TRUE(shared_device_init(&shared, amdgpu_device_get_fd(device.handle), &refusal)) << refusal.reason;
        info = shared.info;
        shared_device_finish(&shared);
        buffer = device.allocate(sqtt_engine_offset(&info, &config, info.engine_count));
        config.address = buffer.address;
    }

    Dwords build(decltype(sqtt_emit_start) emit, pm4_ring for_ring) const
    {
        Dwords dwords(SQTT_STREAM_DWORDS);
        pm4_stream stream{dwords.data(), 0, SQTT_STREAM_DWORDS, false, info.generation, for_ring};
        EXPECT_TRUE(emit(&stream, &info, &config));
        dwords.resize(stream.count);
        return dwords;
    }
    Dwords start() const
    {
        return build(sqtt_emit_start, ring);
    }
    Dwords stop() const
    {
        return build(sqtt_emit_stop, ring);
    }

    pm4_ring ring;
    Ip ip;
    gpu_info info;
    sqtt_config config{0, SQTT_MIN_ENGINE_BYTES, true};
    Buffer buffer;
};

static Dwords userdata_write(uint32_t flags)
{
    return {pm4_header(PM4_SET_UCONFIG_REG, 2) | flags, pm4_uconfig_offset(GFX9_SQ_THREAD_TRACE_USERDATA_2), 6};
}

class OwnStreams : public testing::TestWithParam<const char *>
{
  protected:
    Words chip{std::string("SQTT_SIM_CHIP=") + GetParam()};
};
INSTANTIATE_TEST_SUITE_P(Each, OwnStreams,
                         testing::Values("vega10", "navi10", "navi21", "rembrandt_harvested", "navi31", "strix1",
                                         "gfx1201"),
                         [](const auto &info) { return info.param; });

TEST_P(OwnStreams, TraceOnBothRings)
{
    for (pm4_ring ring : {PM4_RING_GRAPHICS, PM4_RING_COMPUTE})
        expect_passes(chip, [&](Device &device) {
            OwnTrace trace(device, ring);
            device.prepare_for_tracing();
            pm4_stream kind{nullptr, 0, 0, false, trace.info.generation, ring};
            device.run(trace.start() + userdata_write(pm4_cam_reset(&kind)) + trace.stop(), trace.ip);
            for (unsigned engine = 0; engine < trace.info.engine_count; engine++) {
                if (!gpu_engine_traceable(&trace.info, engine))
                    continue;
                sqtt_result result = sqtt_read_result(&trace.info, &trace.config, engine,
                                                      (const sqtt_readback *)trace.buffer.words + engine);
                EXPECT_GT(result.written_bytes, 0u);
                EXPECT_LT(result.written_bytes, 4096u);
                EXPECT_FALSE(result.full || result.translation_error);
            }
        });
}

TEST_P(OwnStreams, AreCaughtWithoutTheirStartOrTheirClocks)
{
    expect_violation("a stop with no start", chip, [](Device &device) {
        device.prepare_for_tracing();
        device.run(OwnTrace(device, PM4_RING_GRAPHICS).stop());
    });
    expect_violation("pstate", chip, [](Device &device) { device.run(OwnTrace(device, PM4_RING_GRAPHICS).start()); });
}

TEST_P(OwnStreams, AreCaughtWithAnUnmappedBuffer)
{
    expect_violation("trace buffer", chip, [](Device &device) {
        OwnTrace trace(device, PM4_RING_GRAPHICS);
        device.prepare_for_tracing();
        trace.config.address += 1ull << 36;
        device.run(trace.start());
    });
}

TEST_P(OwnStreams, AreCaughtOffBroadcast)
{
    expect_violation("broadcast", chip, [](Device &device) {
        OwnTrace trace(device, PM4_RING_GRAPHICS);
        device.prepare_for_tracing();
        Dwords start = trace.start();
        *std::find(start.begin(), start.end(), 0xe0000000u) = GFX9_GRBM_GFX_INDEX__INSTANCE_BROADCAST_WRITES;
        device.run(start);
    });
}

TEST(OwnStreamQuirks, TheCamResetBitIsCaughtOnAComputeRing)
{
    expect_violation("CAM", {"SQTT_SIM_CHIP=navi31"}, [](Device &device) {
        device.prepare_for_tracing();
        device.run(OwnTrace(device, PM4_RING_COMPUTE).start() + userdata_write(PM4_RESET_FILTER_CAM), COMPUTE);
    });
}

TEST(OwnStreamQuirks, AWaitIsCaughtOnAHarvestedEngine)
{
    expect_violation("harvested", {"SQTT_SIM_CHIP=navi21"}, [](Device &device) {
        OwnTrace trace(device, PM4_RING_GRAPHICS);
        device.prepare_for_tracing();
        device.run(trace.start());
        trace.info.cu_mask[1][0] = 1;
        device.run(trace.stop());
    });
}

TEST(OwnStreamQuirks, TheFinishWaitIsCaughtWithHarvestedBackends)
{
    expect_violation("FINISH_DONE", {"SQTT_SIM_CHIP=rembrandt_harvested"}, [](Device &device) {
        OwnTrace trace(device, PM4_RING_GRAPHICS);
        device.prepare_for_tracing();
        trace.info.quirks.sqtt_finish_never_done = false;
        device.run(trace.start() + trace.stop());
    });
}
