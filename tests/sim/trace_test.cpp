/* Thread trace on each generation: what a correct stream gives, and each way to hang the hardware. */
#include "tests/sim/streams.h"

using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

/* A nibble a character, in the order of the stream: from GFX10 on, a token can start in the middle of a byte. */
static std::string nibbles(const std::string &bytes)
{
    std::string text;
    for (unsigned char byte : bytes)
        text += {"0123456789abcdef"[byte & 15], "0123456789abcdef"[byte >> 4]};
    return text;
}

class SimTrace : public testing::TestWithParam<const char *>
{
  protected:
    using TraceScenario = std::function<void(Device &, Trace &)>;

    static Scenario prepared(const TraceScenario &scenario)
    {
        return [=](Device &device) {
            device.prepare_for_tracing();
            Trace trace(device);
            scenario(device, trace);
        };
    }
    static Words chip()
    {
        return {std::string("SQTT_SIM_CHIP=") + GetParam()};
    }
    static void passes(const Words &env, const TraceScenario &scenario)
    {
        expect_passes(chip() + env, prepared(scenario));
    }
    static void violates(const std::string &message, const TraceScenario &scenario)
    {
        expect_violation(message, chip(), prepared(scenario));
    }
};

INSTANTIATE_TEST_SUITE_P(Each, SimTrace, testing::Values("vega10", "navi10", "navi21", "navi31", "strix1", "gfx1201"),
                         [](const auto &info) { return std::string(info.param); });

TEST_P(SimTrace, RecordsMarkersAndWavesOnEachEngine)
{
    passes({}, [](Device &device, Trace &trace) {
        device.run(trace.marker(0xbad) + draw() + trace.start());
        device.run(trace.marker(0x12345678) + draw());
        device.run(dispatch(3), COMPUTE);
        device.run(trace.stop() + draw());
        for (uint32_t engine : trace.engines) {
            std::string name = " se=" + std::to_string(engine) + " ";
            EXPECT_THAT(lines_starting("tokens", "userdata" + name), ElementsAre(EndsWith("word=12345678")));
            EXPECT_THAT(lines_starting("tokens", "start" + name), SizeIs(2 + 3));
            EXPECT_THAT(lines_starting("tokens", "end" + name), SizeIs(2 + 3));
            /* Register 0xc342 and the word, lowest nibble first. */
            EXPECT_THAT(nibbles(trace.tokens(engine)), HasSubstr("243c87654321"));
            EXPECT_LT(trace.tokens(engine).size(), 256u);
        }
        EXPECT_THAT(lines_starting("tokens", "trace"), SizeIs(trace.engines.size()));
    });
}

TEST_P(SimTrace, RunsOnAComputeRingAndASecondTime)
{
    passes({}, [](Device &device, Trace &graphics) {
        device.run(graphics.start() + draw() + graphics.stop());
        Trace trace(device, COMPUTE);
        device.run(trace.start() + trace.marker(0xabcdef01) + dispatch(1) + trace.stop(), COMPUTE);
        EXPECT_THAT(nibbles(trace.tokens(0)), HasSubstr("243c10fedcba"));
        EXPECT_THAT(lines_starting("tokens", "start se=0"), SizeIs(2 + 1));
    });
}

TEST_P(SimTrace, HonoursItsMasks)
{
    passes({}, [](Device &device, Trace &trace) {
        /* No register tokens and no pixel waves. */
        if (trace.major == 9) {
            trace.token_mask &= ~4u;
            trace.control &= ~7u;
        } else {
            trace.token_mask |= 64;
            trace.wave_mask &= ~0x400u;
        }
        device.run(trace.start() + trace.marker(1) + draw() + trace.stop());
        EXPECT_THAT(lines_starting("tokens", "userdata"), IsEmpty());
        EXPECT_THAT(lines_starting("tokens", "start se=0"), SizeIs(1));
    });
}

TEST_P(SimTrace, AFullBufferStopsThePointer)
{
    passes({"SQTT_SIM_BYTES_PER_DRAW=100000"}, [](Device &device, Trace &trace) {
        device.run(trace.start() + draw() + trace.stop());
        EXPECT_NEAR(trace.tokens(0).size(), 100100, 100);
        if (trace.major == 9) {
            EXPECT_EQ(trace.result(0).counter, trace.result(0).write_pointer);
        }

        device.run(trace.start() + draw() + draw() + trace.marker(1) + trace.stop());
        EXPECT_EQ(trace.tokens(0).size(), Trace::ENGINE_BYTES - (trace.major == 9 ? 0 : 32));
        EXPECT_THAT(lines_starting("tokens", "userdata"), IsEmpty());
        if (trace.major == 9) {
            EXPECT_GT(trace.result(0).counter, trace.result(0).write_pointer);
            EXPECT_TRUE(trace.result(0).status >> 31);
        }
    });
}

TEST_P(SimTrace, CanGiveNoTokensOrATranslationError)
{
    for (bool error : {false, true}) {
        passes({error ? "SQTT_SIM_TRANSLATION_ERROR=0" : "SQTT_SIM_NO_TOKENS=1"}, [=](Device &device, Trace &trace) {
            device.run(trace.start() + draw() + trace.stop());
            EXPECT_THAT(trace.tokens(0), IsEmpty());
            for (uint32_t engine : trace.engines)
                EXPECT_EQ(trace.result(engine).status >> (trace.major == 9 ? 28 : 24) & 1, error && engine == 0);
        });
    }
}

TEST_P(SimTrace, AStopNeedsAStart)
{
    violates("a stop with no start", [](Device &device, Trace &trace) { device.run(trace.stop()); });
    violates("a stop with no start",
             [](Device &device, Trace &) { device.run(Trace(device, COMPUTE).stop(), COMPUTE); });
    violates("already on", [](Device &device, Trace &trace) { device.run(trace.start() + trace.start()); });
    violates("no engine set up", [](Device &device, Trace &) { device.run(event(START)); });
}

TEST_P(SimTrace, WaitingForIdleNeedsTheModeOff)
{
    violates("a wait never ends", [](Device &device, Trace &trace) {
        device.run(trace.start() + wait_register(trace.status_register, EQUAL, trace.major == 9 ? 1 << 30 : 1 << 25));
    });
}

TEST_P(SimTrace, TheBufferMustBeAlignedMappedAndResident)
{
    violates("misaligned", [](Device &device, Trace &trace) {
        trace.data_address = trace.buffer.address + 256;
        device.run(trace.start() + trace.stop());
    });
    violates("is not mapped", [](Device &device, Trace &trace) {
        trace.data_address += 4096;
        device.run(trace.start());
    });
    violates("not resident", [](Device &device, Trace &) { device.run(Trace(device, GFX, 0).start()); });
}

TEST_P(SimTrace, TheBufferMustLastAsLongAsTheTrace)
{
    violates("unmapped or freed while tracing", [](Device &device, Trace &trace) {
        device.submit({device.ib(trace.start())});
        device.free_buffer(trace.buffer);
        device.run({});
    });
    violates("unmapped or freed while tracing", [](Device &device, Trace &trace) {
        device.run(trace.start());
        amdgpu_bo_va_op(trace.buffer.bo, 0, trace.buffer.size_bytes, trace.buffer.address, 0, AMDGPU_VA_OP_UNMAP);
    });
    violates("not resident for a job that runs while tracing", [](Device &device, Trace &) {
        Trace trace(device, GFX, 0);
        drm_amdgpu_bo_list_entry entry{trace.buffer.handle};
        device.submit({Device::list(entry), device.ib(trace.start())});
        device.run(draw());
    });
}

TEST_P(SimTrace, NeedsPinnedClocksAndTheVmidThroughout)
{
    violates("without a profile pstate", [](Device &device, Trace &trace) {
        Device::set_pstate(device.context, AMDGPU_CTX_STABLE_PSTATE_NONE);
        device.run(trace.start());
    });
    violates("pstate was dropped", [](Device &device, Trace &trace) {
        device.run(trace.start());
        device.free_context(device.context);
    });
    violates("without a reserved VMID", [](Device &device, Trace &trace) {
        amdgpu_vm_unreserve_vmid(device.handle, 0);
        device.run(trace.start());
    });
    violates("VMID was dropped", [](Device &device, Trace &trace) {
        device.run(trace.start());
        amdgpu_vm_unreserve_vmid(device.handle, 0);
    });
}

TEST_P(SimTrace, MustBeStoppedBeforeExit)
{
    violates("ended with the trace still on", [](Device &device, Trace &trace) {
        device.submit({device.ib(trace.start())});
        exit(0);
    });
    passes({"SQTT_SIM_SLOW_RING=gfx:20"}, [](Device &device, Trace &trace) {
        device.run(trace.start());
        device.submit({device.ib(trace.stop())});
        exit(testing::Test::HasFailure());
    });
}

static Scenario whole_trace(const std::function<void(Trace &)> &change)
{
    return [=](Device &device) {
        device.prepare_for_tracing();
        Trace trace(device);
        change(trace);
        device.run(trace.start() + draw() + trace.stop());
    };
}

TEST(SimQuirks, AHarvestedEngineNeverAnswers)
{
    expect_violation("a wait on a harvested engine", {}, whole_trace([](Trace &trace) {
                         trace.engines = {0, 1, 2, 3};
                     }));
}

TEST(SimQuirks, FinishNeverComesWithHarvestedBackends)
{
    expect_passes({"SQTT_SIM_CHIP=rembrandt"}, whole_trace([](Trace &) {}));
    expect_violation("FINISH_DONE", {"SQTT_SIM_CHIP=rembrandt_harvested"}, whole_trace([](Trace &) {}));
    expect_passes({"SQTT_SIM_CHIP=rembrandt_harvested"},
                  whole_trace([](Trace &trace) { trace.waits_for_finish = false; }));
}

TEST(SimQuirks, Gfx10Point3NeedsItsControlBits)
{
    for (uint32_t bits : {1u << 29, 7u << 20}) {
        Scenario without = whole_trace([=](Trace &trace) { trace.control &= ~bits; });
        expect_violation("AUTO_FLUSH_MODE", {}, without);
        expect_passes({"SQTT_SIM_CHIP=navi10"}, without);
    }
}

TEST(SimQuirks, SetUpHasItsOrderAndItsCamBit)
{
    expect_violation("before its size", {}, [](Device &device) { device.run(Trace(device).set(0x8d00, 1)); });
    expect_violation("write pointer", {"SQTT_SIM_CHIP=gfx1201"},
                     [](Device &device) { device.run(Trace(device).set(0x367b0, 1)); });
    expect_violation("CAM-reset bit is missing", {"SQTT_SIM_CHIP=navi31"},
                     whole_trace([](Trace &trace) { trace.flags = 0; }));
}

TEST(SimQuirks, Gfx8AndIsolatedDevicesCannotBeTraced)
{
    expect_violation("GFX8", {"SQTT_SIM_CHIP=polaris12"}, whole_trace([](Trace &) {}));
    expect_violation("VMID of its own", {"SQTT_SIM_ISOLATION=1"}, whole_trace([](Trace &) {}));
}

TEST(SimQuirks, Navi31WritesTheHeaderOfTheRealCard)
{
    SKIP_WITHOUT_REFERENCE();
    expect_passes({"SQTT_SIM_CHIP=navi31"}, [](Device &device) {
        device.prepare_for_tracing();
        Trace trace(device);
        device.run(trace.start() + trace.stop());
        std::string real = read_file(REFERENCE_DIR "/traces/radv_gfx1100_single_wave/capture.rgp");
        ASSERT_EQ(trace.tokens(0).substr(0, 1), "\x91");
        EXPECT_NE(real.find(trace.tokens(0).substr(0, 8)), std::string::npos);
    });
}

TEST(SimQuirks, IndirectWorkTakesItsCountsFromMemory)
{
    expect_passes({"SQTT_SIM_CHIP=strix1"}, [](Device &device) {
        device.prepare_for_tracing();
        Trace trace(device);
        Buffer arguments = device.allocate();
        /* A count of three, then four draws of which the second is empty. */
        const Dwords words{3, 0, 0, 0, 3, 1, 0, 0, 3, 0, 0, 0, 6, 2, 0, 0, 9, 1, 0, 0};
        std::copy(words.begin(), words.end(), arguments.words);
        device.run(trace.start() + packet(0x11, Dwords{1} + qword(arguments.address)) +
                   packet(0x2c, Dwords{16, 0, 0, 1 << 30, 4} + qword(arguments.address) + Dwords{16, 2}) +
                   trace.stop());
        EXPECT_THAT(lines_starting("tokens", "start"), SizeIs(2 * 2));
    });
}

TEST(SimQuirks, AHungDeviceEndsNoJobAfterTheStart)
{
    expect_passes({"SQTT_SIM_HANG=1"}, [](Device &device) {
        device.prepare_for_tracing();
        Trace trace(device);
        device.run(draw());
        device.run(trace.start());
        EXPECT_FALSE(Device::wait(device.submit({device.ib(trace.stop())}), 100));
    });
}
