/* `sqtt run`: each exit code, its options, and the children that it follows. */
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

TEST_F(SqttRun, ALayerThatIsTurnedOnAlreadyCapturesOnce)
{
    EXPECT_EQ(run({"--frames", "5"}, TRIANGLE, layer({}) + Words{"VK_SQTT_CAPTURE=1"}).status, 0);
    EXPECT_THAT(rgp_files(), SizeIs(1));
}

TEST_F(SqttRun, AnOptionWinsOverAVariableInAnyCase)
{
    EXPECT_EQ(run({"--frames", "5"}, TRIANGLE, {"VK_SQTT_CAPTURE_frames=4"}).status, 0);
    EXPECT_THAT(rgp_files(), ElementsAre("sqtt-triangle_frame5.rgp"));
}

TEST_F(SqttRun, TriggerDoesNotWaitForAProcessThatHasEnded)
{
    Outcome outcome = scratch.run({"sh", "-c", "true & exec " BIN_DIR "/sqtt trigger --wait $!"});
    EXPECT_EQ(outcome.status, 11);
    EXPECT_THAT(outcome.err, HasSubstr("has ended"));
}

TEST_F(SqttRun, UsageErrorsComeBeforeTheProgram)
{
    for (const Outcome &outcome :
         {run({"--frames", "0"}, TRIANGLE), run({"--frmes", "5"}, TRIANGLE), run({"--frames", "5"}, {}),
          run({"--frames", "3", "--frames", "5"}, TRIANGLE), run({"--hotkey", "Ctrl+Foo"}, TRIANGLE),
          run({}, TRIANGLE, {"VK_SQTT_CAPTURE_CLOCKS=fast"})}) {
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
    EXPECT_EQ(run({"--frames", "5", "--label", "misspelt"}, TRIANGLE).status, 11);
    EXPECT_THAT(messages(run({"--frames", "5,500", "--log", "none"}, TRIANGLE)),
                ElementsAre(HasSubstr("--log warning")));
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

TEST_F(SqttRun, SettingsAsPeopleTypeThem)
{
    EXPECT_EQ(run({"--FRAMES", " 5 \r", "--Output_Name= a\r", "--Detail", "\"WAVES\"\r"}, TRIANGLE).status, 0);
    EXPECT_EQ(
        run({"--output-name", "b"}, TRIANGLE, {"VK_SQTT_CAPTURE_FRAMES=5\r", "VK_SQTT_CAPTURE_DETAIL= Waves "}).status,
        0);
    EXPECT_EQ(run({"--frames", "5", "--detail", "waves", "--output-name", "clean"}, TRIANGLE).status, 0);
    for (const char *pointer : {"/status", "/detail", "/range/first", "/range/last"}) {
        EXPECT_EQ(summary(pointer, "a"), summary(pointer, "clean"));
        EXPECT_EQ(summary(pointer, "b"), summary(pointer, "clean"));
    }
}

TEST_F(SqttRun, ASwitchMayStandAloneAndTheProgramsWordsAreItsOwn)
{
    auto shown = [&](const Words &words) {
        return scratch
            .run(Words{BIN_DIR "/sqtt", "run"} + words +
                 Words{"sh", "-c", "echo $VK_SQTT_CAPTURE_ALWAYS_ARMED $0", "--Not_Ours"})
            .out;
    };
    EXPECT_EQ(shown({"--always-armed", "--"}), "1 --Not_Ours\n");
    EXPECT_EQ(shown({"--always-armed"}), "1 --Not_Ours\n");
    EXPECT_EQ(shown({"--always-armed", "--frames", "5"}), "1 --Not_Ours\n");
    EXPECT_EQ(shown({"--always-armed", "0", "--"}), "0 --Not_Ours\n");
    EXPECT_EQ(shown({"--always-armed=off"}), "off --Not_Ours\n");
    EXPECT_EQ(shown({"--always-armed", "maybe", "--"}), "");
}

TEST_F(SqttRun, AFolderCountsFromWhereTheCommandWasTyped)
{
    Words launcher{"sh", "-c", "mkdir game; cd game; exec \"$0\"", TRIANGLE[0]};
    EXPECT_EQ(run({"--frames", "5", "--output-dir", "out", "--output-name", "x"}, launcher).status, 0);
    EXPECT_EQ(summary("/status", "out/x"), "complete");
}

TEST_F(SqttRun, AFilterThatMatchesNothingIsNamed)
{
    Outcome outcome = run({"--frames", "5", "--process", "other"}, TRIANGLE);
    EXPECT_EQ(outcome.status, 10);
    EXPECT_THAT(outcome.err, HasSubstr("PROCESS"));
}

/* A launcher that leaves `script` behind in a session of its own. That goes on once the launcher is gone. */
static Words launcher_of(const std::string &script)
{
    return {"sh", "-c", "setsid sh -c \"while kill -0 $$ 2>/dev/null; do sleep 0.01; done; $0\" \"$1\" &", script,
            TRIANGLE[0]};
}

TEST_F(SqttRun, AGameThatOutlivesItsLauncherIsWaitedFor)
{
    Outcome outcome = run({"--frames", "5", "--output-name", "x"}, launcher_of("exec \"$0\""));
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(outcome.out, "ready\nframes 10\n");
    EXPECT_EQ(summary("/status", "x"), "complete");
}

TEST_F(SqttRun, OnlyAChildUnderTheLayerCanFailTheRun)
{
    EXPECT_EQ(run({"--frames", "5"}, launcher_of("\"$0\"; exit 3")).status, 0);

    process running = scratch.start(
        simulation_of(Words{BIN_DIR "/sqtt", "run", "--"} + launcher_of("echo $$ >pid; exec \"$0\" --frames 1000000")),
        environment());
    ASSERT_TRUE(process_wait_for_text(running.out_fd, "ready"));
    kill(std::stoi(read_file(scratch.path("pid"))), SIGKILL);
    Outcome outcome = Scratch::wait(running);
    EXPECT_EQ(outcome.status, 14);
    EXPECT_THAT(outcome.err, testing::ContainsRegex("process [0-9]+ of sh was ended by signal 9"));
}

TEST_F(SqttRun, AGameIsWaitedForPastTheLimitButADaemonIsNot)
{
    /* The launcher ends once the game is under the layer, long before its last frame. */
    std::string launcher = "sleep 200 & echo $! >pid; \"$0\" --frame-ms 100 >out & "
                           "until grep -qs ready out; do sleep 0.01; done";
    Outcome outcome = run({"--frames", "9", "--child-wait", "0"}, {"sh", "-c", launcher, TRIANGLE[0]});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.err, testing::ContainsRegex("no longer waiting for .*sleep"));
    EXPECT_EQ(kill(std::stoi(read_file(scratch.path("pid"))), SIGKILL), 0);
}

TEST_F(SqttRun, ASignalReachesTheChildrenOfALauncherThatDiesOfIt)
{
    std::string child = "trap 'echo told; exit' TERM; echo ready; while :; do sleep 0.05; done";
    process running = scratch.start({BIN_DIR "/sqtt", "run", "--", "sh", "-c", "sh -c \"$0\"; exit", child});
    ASSERT_TRUE(process_wait_for_text(running.out_fd, "ready"));
    kill(running.pid, SIGTERM);
    Outcome outcome = Scratch::wait(running, 60);
    EXPECT_EQ(outcome.status, 14);
    EXPECT_EQ(outcome.out, "ready\ntold\n");
}
