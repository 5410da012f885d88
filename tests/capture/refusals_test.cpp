/* Whatever goes wrong costs the capture only, and gets one line and a status. */
#include "tests/capture/layer_test.h"

#include <sys/resource.h>

using testing::AllOf;

class Refusal : public LayerTest
{
  protected:
    void expect_timings_only(const Words &settings, const Words &env, const std::string &words)
    {
        Outcome outcome = capture(TRIANGLE, Words{"FRAMES=5"} + settings, env);
        EXPECT_THAT(messages(outcome),
                    ElementsAre(AllOf(HasSubstr("timing-only"), HasSubstr("RADV"), HasSubstr(words))));
        EXPECT_EQ(summary("/status"), "timing-only");
        EXPECT_NE(summary("/remedy"), "");
        expect_valid_summary();
        RgpCapture rgp(rgp_bytes());
        EXPECT_TRUE(rgp.sound) << rgp.fault.reason;
        EXPECT_EQ(rgp.file.streams.count, 0u);
        EXPECT_THAT(queue_events(rgp, COMMAND_BUFFER_EVENT), SizeIs(1));
        EXPECT_EQ(count_lines(effects(), "event 33"), 0u);
        EXPECT_EQ(count_lines(effects(), "ctx create"), count_lines(effects(), "ctx free"));
    }
};

TEST_F(Refusal, AnUnknownChip)
{
    machine.chip = "polaris12";
    expect_timings_only({}, {}, "unknown chip (family 130");
}

TEST_F(Refusal, ClocksThatDoNotMove)
{
    expect_timings_only({}, {"SQTT_SIM_PSTATE=stuck"},
                        "write profile_peak to /sys/class/drm/card1/device/power_dpm_force_performance_level");
}

TEST_F(Refusal, ClocksThatAnotherProfilerHolds)
{
    expect_timings_only({}, {"SQTT_SIM_PSTATE=busy"}, "another profiler controls them");
}

TEST_F(Refusal, AVmidThatIsTaken)
{
    expect_timings_only({}, {"SQTT_SIM_VMID=taken"}, "VMID cannot be reserved");
    EXPECT_EQ(count_lines(effects(), "pstate auto"), 1u);
}

TEST_F(Refusal, IsolatedProcesses)
{
    expect_timings_only({}, {"SQTT_SIM_ISOLATION=1"}, "card1/device/enforce_isolation");
}

TEST_F(Refusal, RadvsOwnTraceMode)
{
    expect_timings_only({}, {"RADV_THREAD_TRACE=1000"}, "this layer yields");
}

TEST_F(Refusal, AProfilingLockWheneverItIsTaken)
{
    /* Before the capture is armed and while it is. At our standard clocks, the driver's request for peak would fail. */
    for (std::string submit : {"1", "7"}) {
        capture(COMPUTE + Words{"--lock-before", submit}, {"SUBMITS=8", "CLOCKS=standard", "OUTPUT_NAME=" + submit});
        EXPECT_EQ(summary("/status", submit), "timing-only");
        EXPECT_THAT(summary("/reason", submit), HasSubstr("profiling the GPU itself"));
    }
    EXPECT_THAT(messages(capture(COMPUTE + Words{"--lock-before", "8"}, {"SUBMITS=8", "CLOCKS=standard"})),
                ElementsAre("sqtt: submit 8: skipped: the program took a profiling lock"));
}

TEST_F(Refusal, ABufferTooLargeForTheFile)
{
    expect_timings_only({"BUFFER_MIB=1000"}, {}, "BUFFER_MIB to 666 or less");
}

TEST_F(Refusal, ClocksThatRootHasPinnedAreTakenAsTheyAre)
{
    capture(TRIANGLE, {"FRAMES=5"}, {"SQTT_SIM_PSTATE=profile_min_sclk"});
    EXPECT_EQ(summary("/status"), "complete");
    EXPECT_EQ(count_lines(effects(), "pstate profile_peak"), 0u);
}

TEST_F(Refusal, TimingsThatWereAskedForTouchNothing)
{
    EXPECT_THAT(messages(capture(TRIANGLE, {"FRAMES=5", "DETAIL=timing"})), ElementsAre(testing::EndsWith(".rgp")));
    EXPECT_EQ(summary("/status"), "timing-only");
    EXPECT_EQ(summary("/device/chip"), "NAVI21");
    EXPECT_EQ(count_lines(effects(), "pstate"), 0u);
}

TEST_F(Refusal, ABadSettingNeverWidensACapture)
{
    EXPECT_THAT(messages(capture(TRIANGLE, {"FRAMES=abc"})),
                ElementsAre("sqtt: VK_SQTT_CAPTURE_FRAMES=abc: expected numbers and ranges, as in 100,500-502; "
                            "ignoring it"));
    EXPECT_THAT(messages(capture(TRIANGLE + Words{"--devices", "2"}, {"FRAME=5"})),
                ElementsAre(HasSubstr("nearest: VK_SQTT_CAPTURE_FRAMES")));
    EXPECT_THAT(rgp_files(), IsEmpty());

    EXPECT_THAT(messages(capture(TRIANGLE, {"FRAMES=5", "DETAIL=timng"})),
                ElementsAre(HasSubstr("(nearest: timing); using timing"), HasSubstr("timing-only")));
    EXPECT_THAT(summary("/notes"), HasSubstr("DETAIL=timng"));
}

TEST_F(Refusal, AnUnusableFolder)
{
    std::ofstream(scratch.path("file")) << "in the way";
    for (const std::string &folder : {scratch.path("file/captures"), std::string("/proc")}) {
        EXPECT_THAT(messages(capture(TRIANGLE, {"FRAMES=5", "OUTPUT_DIR=" + folder})),
                    ElementsAre(AllOf(HasSubstr("cannot write to the folder " + folder), HasSubstr("OUTPUT_DIR"))));
        EXPECT_EQ(count_lines(effects(), "event 33"), 0u);
    }
}

TEST_F(Refusal, AWriteThatFailsLeavesOnlyASummaryThatSaysSo)
{
    /* The limit would hold for the simulator's memory too, so it is set once the trace buffers exist. */
    process program = scratch.start(Words{SIMULATE, "--build", BUILD_DIR, "--"} + TRIANGLE +
                                        Words{"--frames", "4", "--frame-ms", "400"},
                                    environment() + layer({"FRAMES=1-4"}));
    ASSERT_TRUE(process_wait_for_text(program.out_fd, "ready"));
    rlimit small{4096, 4096};
    ASSERT_EQ(prlimit(program.pid, RLIMIT_FSIZE, &small, nullptr), 0);
    Outcome outcome = Scratch::wait(program);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(messages(outcome), ElementsAre(AllOf(HasSubstr("failed"), HasSubstr("File too large"))));
    EXPECT_EQ(summary("/status"), "failed");
    EXPECT_THAT(rgp_files(), IsEmpty());
}

TEST_F(Refusal, AGpuThatHangsCostsABoundedWait)
{
    Outcome outcome = capture(COMPUTE + Words{"--submits", "1", "--no-wait"}, {"SUBMITS=1"}, {"SQTT_SIM_HANG=1"});
    EXPECT_THAT(messages(outcome), ElementsAre(HasSubstr("failed: the GPU's work never ended")));
    EXPECT_EQ(summary("/status"), "failed");
}

using SpoiltTrace = OnEachMachine<LayerTest>;
INSTANTIATE_TEST_SUITE_P(Each, SpoiltTrace, testing::ValuesIn(machines("25.0", ONE_CHIP_OF_EACH_GENERATION)),
                         machine_name);

TEST_P(SpoiltTrace, AFullBufferKeepsTheFrameAsTruncated)
{
    Outcome outcome = capture(DRAWS, {"FRAMES=5", "BUFFER_MIB=1"}, {"SQTT_SIM_BYTES_PER_DRAW=250000"});
    EXPECT_THAT(messages(outcome), ElementsAre(AllOf(HasSubstr("frame 5: truncated"), HasSubstr("shader engine 0"))));
    EXPECT_EQ(summary("/status"), "truncated");
    EXPECT_EQ(summary("/trace/engines/0/full"), "true");
    RgpCapture rgp(rgp_bytes());
    ASSERT_TRUE(rgp.sound) << rgp.fault.reason;
    EXPECT_GE(rgp.file.streams.items[0].size_bytes, (1u << 20) - 32);
    EXPECT_THAT(rgp.markers(MARKER_EVENT), testing::Not(IsEmpty()));

    std::smatch advice;
    std::string remedy = summary("/remedy");
    ASSERT_TRUE(std::regex_search(remedy, advice, std::regex("BUFFER_MIB to (\\d+)")));
    capture(DRAWS, {"FRAMES=5", "BUFFER_MIB=" + advice.str(1)}, {"SQTT_SIM_BYTES_PER_DRAW=250000"});
    EXPECT_EQ(summary("/status", "capture_2"), "complete");
}

TEST_P(SpoiltTrace, ATranslationErrorFailsTheCapture)
{
    Outcome outcome = capture(DRAWS, {"FRAMES=5"}, {"SQTT_SIM_TRANSLATION_ERROR=0"});
    EXPECT_THAT(messages(outcome), ElementsAre(HasSubstr("failed: shader engine 0 had an address translation error")));
    EXPECT_EQ(summary("/status"), "failed");
    EXPECT_THAT(rgp_files(), IsEmpty());
    EXPECT_EQ(count_lines(effects(), "pstate auto"), 1u);
}

TEST_P(SpoiltTrace, NoTokensIsNotOne)
{
    capture(DRAWS, {"FRAMES=5"}, {"SQTT_SIM_NO_TOKENS=1"});
    EXPECT_EQ(summary("/status"), "complete");
    EXPECT_THAT(summary("/notes"), HasSubstr("no tokens"));
    EXPECT_TRUE(RgpCapture(rgp_bytes()).sound);
}
