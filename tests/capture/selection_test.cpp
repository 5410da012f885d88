/* Which frames become which files, and what happens at the ends of a device's and a process's life. */
#include "tests/capture/layer_test.h"

using Selection = LayerTest;

TEST_F(Selection, EachItemIsOneFileEvenBackToBack)
{
    capture(TRIANGLE, {"FRAMES=1,2,3,6-8,10", "OUTPUT_NAME={range}"});
    ASSERT_THAT(rgp_files(), ElementsAre("frame1.rgp", "frame10.rgp", "frame2.rgp", "frame3.rgp", "frames6-8.rgp"));
    for (uint64_t frame : {1, 2, 3, 10}) {
        std::string name = "frame" + std::to_string(frame);
        EXPECT_EQ(summary("/status", name), "complete");
        RgpCapture rgp(rgp_bytes(name));
        ASSERT_THAT(queue_events(rgp, PRESENT_EVENT), SizeIs(1));
        EXPECT_EQ(queue_events(rgp, PRESENT_EVENT)[0].frame, frame);
        EXPECT_EQ(summary("/trace/events", name), std::to_string(rgp.markers(MARKER_EVENT).size()));
    }
    EXPECT_THAT(queue_events(RgpCapture(rgp_bytes("frames6-8")), PRESENT_EVENT), SizeIs(3));
}

TEST_F(Selection, SubmitsCoverAProgramThatNeverPresents)
{
    capture(COMPUTE + Words{"--submits", "1000"}, {"SUBMITS=200-210"});
    RgpCapture rgp(rgp_bytes());
    EXPECT_THAT(queue_events(rgp, COMMAND_BUFFER_EVENT), SizeIs(11));
    EXPECT_THAT(rgp.markers(MARKER_EVENT), SizeIs(11));
}

TEST_F(Selection, AFrameThatNeverComesIsReportedAtExit)
{
    EXPECT_THAT(messages(capture(TRIANGLE + Words{"--frames", "20"}, {"FRAMES=500"})),
                ElementsAre("sqtt: frame 500 never came: sqtt-triangle made 20 frames and 20 submits"));
    /* This one has begun when the program ends. */
    EXPECT_THAT(messages(capture(TRIANGLE, {"FRAMES=11"})), ElementsAre(HasSubstr("frame 11 never came")));
    EXPECT_THAT(messages(capture(COMPUTE, {"FRAMES=1"})), ElementsAre(HasSubstr("VK_SQTT_CAPTURE_SUBMITS")));
    EXPECT_EQ(count_lines(effects(), "pstate"), 0u);
    EXPECT_THAT(rgp_files(), IsEmpty());
}

TEST_F(Selection, ARangeThatOutlastsTheProgramIsKeptAsTruncated)
{
    capture(TRIANGLE, {"FRAMES=8-20"});
    EXPECT_EQ(summary("/status"), "truncated");
    EXPECT_THAT(summary("/reason"), HasSubstr("last frame was 10"));
    EXPECT_THAT(queue_events(RgpCapture(rgp_bytes()), PRESENT_EVENT), SizeIs(3));
}

/* The simulator ends the program if a trace is still running at its exit. */
TEST_F(Selection, ExitWithNoTeardownStopsTheTraceAndFinishesTheFile)
{
    capture(TRIANGLE + Words{"--no-teardown"}, {"FRAMES=10,11"});
    EXPECT_THAT(rgp_files(), ElementsAre("capture.rgp"));
    EXPECT_EQ(summary("/status"), "complete");
    EXPECT_EQ(count_lines(effects(), "event 33"), count_lines(effects(), "event 34"));
}

TEST_F(Selection, IdleDevicesTakeNoTrigger)
{
    Outcome outcome = capture(TRIANGLE + Words{"--devices", "3"}, {"FRAMES=1"});
    EXPECT_THAT(messages(outcome), ElementsAre(HasSubstr("frame 1: complete")));
    EXPECT_THAT(rgp_files(), SizeIs(1));
}

TEST_F(Selection, DevicesOnSeveralThreadsNeverTraceTogether)
{
    capture(COMPUTE + Words{"--threads", "4", "--submits", "300"}, {"SUBMITS=2-250"});
    ASSERT_THAT(rgp_files(), SizeIs(4));
    size_t complete = 0;
    for (const char *name : {"capture", "capture_2", "capture_3", "capture_4"}) {
        EXPECT_THAT(queue_events(RgpCapture(rgp_bytes(name)), COMMAND_BUFFER_EVENT), SizeIs(249));
        if (summary("/status", name) == "complete")
            complete++;
        else
            EXPECT_THAT(summary("/reason", name), HasSubstr("another"));
    }
    EXPECT_GE(complete, 1u);
    EXPECT_EQ(count_lines(effects(), "event 33"), complete);
}

TEST_F(Selection, NothingIsOverwritten)
{
    std::ofstream(scratch.path("capture.rgp")) << "mine";
    std::ofstream(scratch.path("capture_2.json")) << "mine too";
    capture(TRIANGLE, {"FRAMES=2,4"});
    EXPECT_EQ(rgp_bytes(), "mine");
    EXPECT_EQ(read_file(scratch.path("capture_2.json")), "mine too");
    EXPECT_EQ(summary("/range/first", "capture_3"), "2");
    EXPECT_EQ(summary("/range/first", "capture_4"), "4");
}

TEST_F(Selection, SettingsAsPeopleTypeThem)
{
    capture(TRIANGLE, {"FRAMES= 3 - 4 \r", "DETAIL=Waves\r", "CLOCKS= STANDARD", "OUTPUT_DIR=new folder/inside \r",
                       "OUTPUT_NAME=\"{Process} {frame}.rgp\""});
    std::string name = "new folder/inside/sqtt-triangle 3";
    EXPECT_EQ(summary("/status", name), "complete");
    EXPECT_EQ(summary("/detail", name), "waves");
    EXPECT_EQ(summary("/range/last", name), "4");
    EXPECT_EQ(count_lines(effects(), "pstate profile_standard"), 1u);
}

TEST_F(Selection, StandardOutputIsTheProgramsAlone)
{
    Outcome bare = simulate(TRIANGLE);
    EXPECT_EQ(bare.out, "ready\nframes 10\n");
    EXPECT_EQ(capture(TRIANGLE, {"FRAMES=3", "LOG=debug"}).out, bare.out);
    EXPECT_THAT(messages(capture(TRIANGLE, {"FRAMES=3", "LOG=none", "DETAIL=bad"})), IsEmpty());
}
