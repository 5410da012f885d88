/* `sqtt trigger`, the trigger file, the engine's header and PROCESS. */
#include "tests/triggers/script_test.h"

#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>

extern "C" {
#include "common/trigger_socket.h"
}

static const Words TRIGGER{BIN_DIR "/sqtt", "trigger"};
static const Words GAME{"open=window", "work=1", "say=ready", "work-until=stop", "close"};
static const Words RESTING_GAME{"open=window", "work=1", "say=ready", "rest-until=stop", "work=3", "close"};
static const Words SOLVER{"open=compute", "say=ready", "work-until=stop", "close"};

class Triggers : public ScriptTest
{
  protected:
    Outcome trigger(const process &program, const Words &options = {}) const
    {
        return scratch.run(TRIGGER + Words{std::to_string(program.pid)} + options);
    }

    /* Wine gives a program such an argv[0]. */
    Words under_name(const std::string &name) const
    {
        std::filesystem::create_symlink(SCRIPT[0], scratch.path(name));
        return {scratch.path(name)};
    }

    /* No other test's program has it. */
    const std::string own_name = "Game " + std::to_string(getpid());
};

using SqttTrigger = Triggers;

TEST_F(SqttTrigger, WaitsForTheCaptureAndPrintsItsPath)
{
    process game = start(SCRIPT + GAME);
    Outcome first = trigger(game);
    EXPECT_EQ(first.status, 0) << first.err;
    EXPECT_EQ(first.out + first.err, path_of("capture.rgp") + "\n");
    EXPECT_EQ(summary("/status"), "complete");
    EXPECT_EQ(summary("/queues/0/presents"), "1");

    EXPECT_EQ(trigger(game, {"--frames", "3"}).out, path_of("capture_2.rgp") + "\n");
    EXPECT_THAT(queue_events(RgpCapture(rgp_bytes("capture_2")), PRESENT_EVENT), SizeIs(3));
    EXPECT_EQ(trigger(game, {"--submits= 2\r"}).status, 0);
    EXPECT_THAT(range("capture_3"), StartsWith("submit "));
    EXPECT_THAT(queue_events(RgpCapture(rgp_bytes("capture_3")), COMMAND_BUFFER_EVENT), SizeIs(2));
    EXPECT_EQ(stop(game).out, "ready\n");
}

TEST_F(SqttTrigger, CapturesASubmitOfAProgramThatNeverPresents)
{
    process solver = start(SCRIPT + SOLVER);
    EXPECT_EQ(trigger(solver).status, 0);
    EXPECT_THAT(range(), StartsWith("submit "));
    EXPECT_THAT(RgpCapture(rgp_bytes()).markers(MARKER_EVENT), SizeIs(1));
    stop(solver);
}

TEST_F(SqttTrigger, FindsAProgramByItsNameOrItsLauncherAndNeverGuesses)
{
    Words game = under_name("C:\\Games\\" + own_name + ".exe") + GAME;
    process early = scratch.start(TRIGGER + Words{"--wait", "GAME " + std::to_string(getpid()) + " \r"});
    process launcher = scratch.start(Words{BIN_DIR "/sqtt", "run", "--"} + simulation_of(game), environment());
    EXPECT_THAT(Scratch::wait(early).out, StartsWith(path_of(own_name + ".exe_frame")));
    EXPECT_EQ(trigger(launcher).status, 0);

    process twin = start(game);
    Outcome refused = scratch.run(TRIGGER + Words{own_name});
    EXPECT_EQ(refused.status, 2);
    EXPECT_THAT(refused.err, HasSubstr(std::to_string(twin.pid) + " (" + own_name + ".exe)"));
    stop(twin);
    stop(launcher);
    EXPECT_THAT(rgp_files(), SizeIs(2));
}

/* In a network namespace, the other programs of this user are out of sight. */
TEST_F(SqttTrigger, TakesTheOnlyProgramAndNeedsNoNetwork)
{
    if (scratch.run({"unshare", "-rn", "true"}).status != 0)
        GTEST_SKIP() << "this user may not make a namespace";
    std::string steps = "\"$0\" trigger; echo $?; \"$@\" >&2 & \"$0\" trigger --wait; echo $?; touch stop; wait";
    Outcome outcome =
        scratch.run(Words{"unshare", "-rn", "sh", "-c", steps, TRIGGER[0]} + simulation_of(SCRIPT + SOLVER),
                    environment() + layer({}));
    EXPECT_THAT(lines_of(outcome.out), ElementsAre("10", path_of("capture.rgp"), "0")) << outcome.err;
    EXPECT_THAT(outcome.err, HasSubstr("no program of yours"));
}

TEST_F(SqttTrigger, TellsEachOutcomeByItsExitCode)
{
    process game = scratch.start(SCRIPT + GAME, on_lavapipe() + layer({"OUTPUT_DIR=out"}));
    Outcome timed = trigger(game, {"--wait"});
    EXPECT_EQ(timed.status, 15);
    EXPECT_EQ(timed.out, path_of("out/capture.rgp") + "\n");
    EXPECT_THAT(timed.err, HasSubstr("not RADV"));

    std::filesystem::remove_all(scratch.path("out"));
    touch("out");
    Outcome failed = trigger(game);
    EXPECT_EQ(failed.status, 13);
    EXPECT_EQ(failed.out, "");
    EXPECT_THAT(failed.err, HasSubstr("cannot write to the folder"));
    stop(game);
    EXPECT_EQ(trigger(game).status, 10);

    for (const Words &mistake : {Words{"--frames", "0"}, {"--frames=1", "--submits=1"}, {"--timeout", "1s"}, {"x"}})
        EXPECT_EQ(trigger(game, mistake).status, 2) << mistake[0];
    EXPECT_EQ(scratch.run(TRIGGER + Words{" "}).status, 2);
}

TEST_F(SqttTrigger, ARequestThatWasGivenUpIsNotServedLater)
{
    process game = start(SCRIPT + RESTING_GAME);
    Outcome outcome = trigger(game, {"--timeout", "1"});
    EXPECT_EQ(outcome.status, 11);
    EXPECT_THAT(outcome.err, HasSubstr("wrote no capture in 1 s"));
    EXPECT_THAT(messages(stop(game)), IsEmpty());
    EXPECT_THAT(rgp_files(), IsEmpty());
}

TEST_F(SqttTrigger, EachRequestOfAFloodIsServedOrReported)
{
    process solver =
        start(SCRIPT + Words{"open=compute", "say=ready", "rest-until=go", "work-until=stop"}, {"BUFFER_MIB=1"});
    std::vector<process> callers(18);
    for (process &caller : callers)
        caller = scratch.start(TRIGGER + Words{std::to_string(solver.pid)});
    const std::string skipped =
        "sqtt: a request of `sqtt trigger` skipped: 16 requests are still waiting for their captures\n";
    EXPECT_TRUE(process_wait_for_text(solver.err_fd, (skipped + skipped).c_str()));
    touch("go");
    std::map<int, std::set<int>> by_status;
    for (const process &caller : callers)
        by_status[Scratch::wait(caller).status].insert(caller.pid);
    EXPECT_THAT(by_status, ElementsAre(testing::Pair(0, SizeIs(16)), testing::Pair(13, SizeIs(2))));
    stop(solver);
    EXPECT_THAT(rgp_files(), SizeIs(16));
}

/* Nor may the child of a fork keep the socket open. */
TEST_F(SqttTrigger, AProgramThatIsKilledLeavesNothingBehind)
{
    process game = start(SCRIPT + Words{"open=window", "fork=stop", "say=ready", "rest-until=stop"});
    ASSERT_TRUE(process_wait_for_text(game.out_fd, "forked"));
    kill(game.pid, SIGKILL);
    siginfo_t ended;
    waitid(P_PID, game.pid, &ended, WEXITED | WNOWAIT);
    EXPECT_EQ(trigger(game).status, 10);
    Scratch::wait(game);
    EXPECT_TRUE(std::filesystem::is_empty(scratch.path()));
}

static sockaddr_un address_of(const process &program, socklen_t &size_bytes)
{
    std::smatch found;
    std::string sockets = read_file("/proc/net/unix");
    std::regex_search(sockets, found, std::regex("@(sqtt-1/\\d+/" + std::to_string(program.pid) + "/.*)"));
    sockaddr_un address{AF_UNIX, ""};
    size_bytes = offsetof(sockaddr_un, sun_path) + 1 + found.str(1).copy(address.sun_path + 1, 107);
    return address;
}

/* The outcome's letter, or 0 if the program hangs up. */
static int ask_directly(const process &program, const std::string &question, uid_t user = geteuid())
{
    socklen_t size_bytes;
    sockaddr_un address = address_of(program, size_bytes);
    pid_t child = fork();
    if (child == 0) {
        trigger_answer answer{};
        int fd = seteuid(user) == 0 ? socket(AF_UNIX, SOCK_SEQPACKET, 0) : -1;
        if (connect(fd, reinterpret_cast<sockaddr *>(&address), size_bytes) != 0)
            _exit(1);
        send(fd, question.data(), question.size(), MSG_NOSIGNAL);
        recv(fd, &answer, sizeof(answer), 0);
        _exit(answer.outcome);
    }
    int status;
    waitpid(child, &status, 0);
    return WEXITSTATUS(status);
}

static std::string question(uint32_t unit, uint32_t count)
{
    trigger_question fields{unit, count};
    return {reinterpret_cast<char *>(&fields), sizeof(fields)};
}

TEST_F(SqttTrigger, AMalformedQuestionCapturesNothing)
{
    process game = start(SCRIPT + GAME);
    EXPECT_EQ(ask_directly(game, "x"), 0);
    EXPECT_EQ(ask_directly(game, question(UNIT_FRAME, 1) + "x"), 0);
    EXPECT_EQ(ask_directly(game, question(9, 1)), 'F');
    EXPECT_EQ(ask_directly(game, question(UNIT_FRAME, 0)), 'F');
    EXPECT_THAT(rgp_files(), IsEmpty());
    EXPECT_EQ(ask_directly(game, question(UNIT_FRAME, 1)), 'A');
    stop(game);
}

TEST_F(Triggers, AnotherUserCannotTrigger)
{
    const uid_t nobody = 65534;
    touch("theirs");
    if (geteuid() != 0 || chown(scratch.path("theirs").c_str(), nobody, nobody) != 0)
        GTEST_SKIP() << "only root can act as another user";
    touch("vk_layer_settings.txt", "sqtt_capture.frames = 1");
    ASSERT_EQ(chown(scratch.path("vk_layer_settings.txt").c_str(), nobody, nobody), 0);
    process game = start(SCRIPT + GAME, {"TRIGGER_FILE=theirs"});
    EXPECT_EQ(ask_directly(game, question(UNIT_FRAME, 1), nobody), 0);
    EXPECT_THAT(messages(stop(game)), ElementsAre(HasSubstr("vk_layer_settings.txt: it belongs to another user"),
                                                  HasSubstr("theirs is ignored: it belongs to another user")));
    EXPECT_TRUE(exists("theirs"));
    EXPECT_THAT(rgp_files(), IsEmpty());
}

using TriggerFile = Triggers;

TEST_F(TriggerFile, CapturesOnceEachTimeItAppears)
{
    std::filesystem::create_directory(scratch.path("elsewhere"));
    process game = start(SCRIPT + Words{"open=window", "chdir=elsewhere", "say=ready", "work-until=../stop", "close"},
                         {"TRIGGER_FILE= Shoot Now\r"});
    for (const char *name : {"capture.rgp", "capture_2.rgp"}) {
        touch("Shoot Now", "1\r\n");
        EXPECT_TRUE(process_wait_for_text(game.err_fd, name));
        EXPECT_FALSE(exists("Shoot Now"));
    }
    stop(game);
    EXPECT_THAT(rgp_files(), SizeIs(2));
    EXPECT_EQ(summary("/queues/0/presents", "capture_2"), "1");
}

TEST_F(TriggerFile, CapturesASubmitOnlyWhereNoFrameWillCome)
{
    touch("shoot");
    capture(SCRIPT + Words{"open=compute", "work=3", "close"}, {"TRIGGER_FILE=shoot"});
    EXPECT_EQ(range(), "submit 1-1");

    touch("shoot");
    capture(SCRIPT + Words{"open=window", "submit=3", "work-until=capture_2.json", "close"}, {"TRIGGER_FILE=shoot"});
    EXPECT_THAT(range("capture_2"), StartsWith("frame "));
}

TEST_F(TriggerFile, IsLeftAloneByAProgramThatDoesNoWork)
{
    touch("shoot");
    EXPECT_THAT(messages(capture(SCRIPT + Words{"open=window", "close"}, {"TRIGGER_FILE=shoot"})), IsEmpty());
    EXPECT_TRUE(exists("shoot"));
}

TEST_F(TriggerFile, NeverCostsAFileOfData)
{
    touch("save.dat", std::string(65, 'x'));
    std::filesystem::create_directory(scratch.path("folder"));
    for (const std::string name : {"save.dat", "folder"}) {
        Outcome outcome = capture(SCRIPT + Words{"open=window", "work=9", "close"}, {"TRIGGER_FILE=" + name});
        EXPECT_THAT(messages(outcome), ElementsAre(HasSubstr(name + " is ignored: it would be removed")));
        EXPECT_TRUE(exists(name));
    }
    EXPECT_THAT(rgp_files(), IsEmpty());
}

TEST_F(Triggers, OnlyTheGameThatProcessNamesConsumesATrigger)
{
    const Words settings{"TRIGGER_FILE=shoot", "PROCESS= GAME.EXE\r", "OUTPUT_NAME={process}"};
    touch("shoot");
    process launcher =
        start(under_name("C:\\game\\launcher.exe") + GAME, settings + Words{"OUTPUT_DIR=unused", "FRAMES=2"});
    EXPECT_EQ(trigger(launcher).status, 10);
    EXPECT_TRUE(exists("shoot"));

    capture(under_name("Z:\\bin\\Game.exe") + Words{"open=window", "work-until=Game.exe.json", "close"}, settings);
    EXPECT_THAT(messages(stop(launcher)), ElementsAre("sqtt: not active in launcher.exe: PROCESS is GAME.EXE"));
    EXPECT_THAT(rgp_files(), ElementsAre("Game.exe.rgp"));
    EXPECT_FALSE(exists("unused"));
}

TEST_F(Triggers, WithNoDisplayTheHotkeyIsAnnouncedOnce)
{
    const Words no_display{"DISPLAY=", "WAYLAND_DISPLAY="}, twice{"open=compute", "close", "open=compute", "close"};
    EXPECT_THAT(messages(capture(SCRIPT + twice, {}, no_display)),
                ElementsAre(HasSubstr("the hotkey cannot work: there is no display; use `sqtt trigger`")));
    EXPECT_THAT(messages(capture(SCRIPT + twice, {"TRIGGER_FILE=shoot"}, no_display)), IsEmpty());
}

using Engine = Triggers;

TEST_F(Engine, GetsTheVeryFramesThatItAsksForAndRunsWithoutTheLayer)
{
    Words engine = SCRIPT + Words{"open=window", "work=4", "ask-frames=2", "work=2", "answer=now", "work=1", "answer"};
    EXPECT_THAT(lines_of(capture(engine, {}).out), ElementsAre("pending ", "complete " + path_of("capture.rgp")));
    EXPECT_EQ(range(), "frame 6-7");

    EXPECT_EQ(simulate(engine).out, "no-layer \nno-layer \n");
    EXPECT_EQ(capture(engine, {"DISABLE=1"}).out, "no-layer \nno-layer \n");
    EXPECT_EQ(capture(engine, {"PROCESS=another"}).out, "no-layer \nno-layer \n");
    EXPECT_THAT(rgp_files(), SizeIs(1));
}

TEST_F(Engine, IsHeardThroughAnotherLayerAndOnlyOnItsOwnDevice)
{
    Outcome outcome = capture(SCRIPT + Words{"open=compute", "work=2", "ask-submits=3", "rig=1", "open=compute",
                                             "work=9", "rig=0", "work=3", "answer"},
                              {}, VALIDATION_ABOVE);
    EXPECT_THAT(outcome.out, HasSubstr("complete "));
    EXPECT_EQ(range(), "submit 3-5");
    EXPECT_THAT(RgpCapture(rgp_bytes()).markers(MARKER_EVENT), SizeIs(3));
}

TEST_F(Engine, LearnsWhatBecameOfEachRequest)
{
    Outcome outcome = capture(SCRIPT + Words{"open=compute", "ask-submits=0", "ask-frames=1", "ask-submits=5", "work=2",
                                             "close", "answer=now", "answer=now", "answer=now"},
                              {});
    EXPECT_THAT(lines_of(outcome.out),
                ElementsAre(StartsWith("failed the request was skipped"), "failed no further frame came",
                            "truncated " + path_of("capture.rgp")));
}

TEST_F(Engine, ARequestInTheLastFrameIsReportedAsUnserved)
{
    Outcome outcome =
        capture(SCRIPT + Words{"open=window", "work=1", "ask-frames=1", "work=1", "close", "answer=now"}, {});
    EXPECT_EQ(outcome.out, "failed no further frame came\n");
    EXPECT_THAT(messages(outcome), ElementsAre("sqtt: a request of the program went unserved: no further frame came"));
}

/* The file's request is taken at the first present, and as a rule still waits for its buffers at the second. */
TEST_F(Engine, IsNotHeldBackByAnotherRequest)
{
    touch("shoot");
    Outcome outcome = capture(SCRIPT + Words{"open=window", "work=1", "ask-frames=1", "work=2", "answer", "close"},
                              {"TRIGGER_FILE=shoot", "OUTPUT_NAME={range}"});
    EXPECT_EQ(outcome.out, "complete " + path_of("frame3.rgp") + "\n");
}

TEST_F(Engine, NeverGetsAnotherSubmitInPlaceOfTheNext)
{
    Outcome outcome = capture(
        SCRIPT + Words{"open=compute", "ask-submits=2", "work=1", "ask-submits=1", "work=3", "answer", "answer"}, {});
    EXPECT_THAT(lines_of(outcome.out), ElementsAre(StartsWith("complete "), HasSubstr("another capture is under way")));
    EXPECT_THAT(rgp_files(), SizeIs(1));
}

TEST_F(Engine, TheHeaderStandsAlone)
{
    touch("engine.c", "#include <sqtt_capture.h>\nint main(void) { return 0; }\n");
    for (const Words &language : {Words{"cc", "-std=c99"}, Words{"c++", "-std=c++11", "-xc++"}}) {
        Outcome outcome = scratch.run(language + Words{"-I" SOURCE_DIR "/include", "-DVK_NO_PROTOTYPES", "-Wall",
                                                       "-Wextra", "-pedantic", "-Werror", "engine.c"});
        EXPECT_EQ(outcome.status, 0) << outcome.err;
    }
}
