/* Each exit code of `sqtt run`. */
#include "tests/capture/layer_test.h"

class SqttRun : public LayerTest
{
  protected:
    Outcome run(const Words &settings, const Words &program, const Words &env = {}) const
    {
        return simulate(Words{BIN_DIR "/sqtt", "run"} + settings + Words{"--"} + program, env);
    }
};

TEST_F(SqttRun, Captured)
{
    Outcome outcome =
        run({"--frames", "5", "--output-dir=out", "--output_name", "x"}, {"sh", "-c", TRIANGLE[0] + "; exit"});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(outcome.out, "ready\nframes 10\n");
    EXPECT_EQ(summary("/status", "out/x"), "complete");
    EXPECT_EQ(run({"--frames", "5", "--detail", "timing"}, TRIANGLE).status, 0);
}

TEST_F(SqttRun, UsageErrorsComeBeforeTheProgram)
{
    for (const Outcome &outcome :
         {run({"--frames", "0"}, TRIANGLE), run({"--frmes", "5"}, TRIANGLE), run({"--frames", "5"}, {}),
          run({"--hotkey", "Ctrl+Foo"}, TRIANGLE), run({}, TRIANGLE, {"VK_SQTT_CAPTURE_CLOCKS=fast"})}) {
        EXPECT_EQ(outcome.status, 2);
        EXPECT_EQ(outcome.out, "");
        EXPECT_THAT(messages(outcome), SizeIs(1));
    }
}

TEST_F(SqttRun, LayerNeverLoaded)
{
    EXPECT_EQ(run({"--frames", "5"}, {"true"}).status, 10);
    Outcome disabled = run({"--frames", "5"}, TRIANGLE, {"VK_SQTT_CAPTURE_DISABLE=1"});
    EXPECT_EQ(disabled.status, 10);
    EXPECT_THAT(disabled.err, HasSubstr("VK_SQTT_CAPTURE_DISABLE is set"));
}

TEST_F(SqttRun, TriggerNeverFired)
{
    EXPECT_EQ(run({"--frames", "500"}, TRIANGLE).status, 11);
    EXPECT_EQ(run({"--frames", "5,500"}, TRIANGLE).status, 11);
}

TEST_F(SqttRun, Truncated)
{
    EXPECT_EQ(run({"--frames", "5", "--buffer-mib", "1"}, TRIANGLE, {"SQTT_SIM_BYTES_PER_DRAW=2000000"}).status, 12);
}

TEST_F(SqttRun, CaptureFailed)
{
    EXPECT_EQ(run({"--frames", "5", "--output-dir", "/dev/null/folder"}, TRIANGLE).status, 13);
}

TEST_F(SqttRun, ProgramFailed)
{
    EXPECT_EQ(run({}, {"false"}).status, 14);
    EXPECT_EQ(run({}, {"./no such program"}).status, 14);
}

TEST_F(SqttRun, TimingsInsteadOfATrace)
{
    EXPECT_EQ(run({"--frames", "5"}, TRIANGLE, {"SQTT_SIM_VMID=taken"}).status, 15);
}

TEST_F(SqttRun, ASignalReachesTheProgram)
{
    process running = scratch.start({BIN_DIR "/sqtt", "run", "--", "sh", "-c", "echo ready; exec sleep 100"});
    ASSERT_TRUE(process_wait_for_text(running.out_fd, "ready"));
    kill(running.pid, SIGTERM);
    Outcome outcome = Scratch::wait(running, 20);
    EXPECT_EQ(outcome.status, 14);
    EXPECT_THAT(outcome.err, HasSubstr("signal 15"));
}
