/* `sqtt doctor` on sound and broken machines, and its self-test. */
#include "tests/capture/layer_test.h"

#include <fcntl.h>

using testing::ContainsRegex;
using testing::EndsWith;
using testing::Not;

static const Words DOCTOR{BIN_DIR "/sqtt", "doctor"}, SELF_TEST = DOCTOR + Words{"--self-test"};

class Doctor : public LayerTest
{
  protected:
    Words here() const
    {
        return {"TMPDIR=" + scratch.path(), "WAYLAND_DISPLAY="};
    }

    static Words other_machine()
    {
        Words sanitizer = sanitizer_environment();
        return {(sanitizer.empty() ? "LD_PRELOAD=" : sanitizer[0] + ":") + LIB_DIR "/libother_machine.so"};
    }

    /* A regular expression for a finding and its remedy. */
    static std::string finding(const std::string &start, const std::string &words, const std::string &remedy)
    {
        return "\n" + start + " +[^\n]*" + words + "[^\n]*\n +remedy: [^\n]*" + remedy;
    }

    void expect_problem(const Words &env, const std::string &topic, const std::string &words, const std::string &remedy)
    {
        Outcome outcome = simulate(DOCTOR, here() + env);
        EXPECT_EQ(outcome.status, 1) << outcome.out << outcome.err;
        EXPECT_THAT(outcome.out, ContainsRegex(finding("PROBLEM +" + topic, words, remedy)));
    }

    size_t folders_left() const
    {
        std::filesystem::directory_iterator entries(scratch.path());
        return std::count_if(begin(entries), end(entries),
                             [](const auto &entry) { return entry.path().filename().string().rfind("sqtt-", 0) == 0; });
    }
};

TEST_F(Doctor, ASoundMachineIsCheckedWithoutAPacket)
{
    Outcome outcome = simulate(DOCTOR, here() + Words{"XDG_DATA_DIRS=" BUILD_DIR "/share"});
    EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
    for (std::string topic :
         {"loader", "manifests", "layer", "driver", "chip", "kernel", "permissions", "clocks", "folder", "hotkey"})
        EXPECT_THAT(outcome.out, ContainsRegex("\nok +" + topic));
    EXPECT_THAT(outcome.out, ContainsRegex("NAVI21 .*simulated"));
    EXPECT_EQ(count_lines(effects(), "job"), 0u);
    EXPECT_EQ(count_lines(effects(), "pstate auto"), 1u);
    EXPECT_EQ(folders_left(), 0u);
}

TEST_F(Doctor, TheLayerMayBeTurnedOnAlready)
{
    for (const Words &env : {layer({"FRAMES=5"}), layer({}) + Words{"VK_INSTANCE_LAYERS=", "VK_SQTT_CAPTURE=1"}}) {
        Outcome outcome = simulate(SELF_TEST, here() + env);
        EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
    }
}

TEST_F(Doctor, EachProblemHasItsRemedy)
{
    expect_problem({"SQTT_SIM_PSTATE=stuck"}, "clocks", "cannot be pinned", "/sys/class/drm/card1/device/power_dpm");
    expect_problem({"SQTT_SIM_VMID=taken"}, "clocks", "VMID", "close other profilers");
    expect_problem({"SQTT_SIM_ISOLATION=1"}, "clocks", "isolates", "enforce_isolation");
    expect_problem({"MESA_VK_TRACE=rgp"}, "driver", "own trace mode", "unset MESA_VK_TRACE");
    expect_problem({"VK_SQTT_CAPTURE_DISABLE="}, "layer", "VK_SQTT_CAPTURE_DISABLE", "unset");
    expect_problem({"VK_SQTT_CAPTURE_FRAMES=abc"}, "settings", "FRAMES=abc", "correct");
    expect_problem({"VK_SQTT_CAPTURE_COUNTERS=cahce"}, "settings", "nearest: cache", "correct");
    expect_problem({"VK_SQTT_CAPTURE_STREAM=1"}, "settings", "", "STREAM");
    expect_problem({"VK_SQTT_CAPTURE_OUTPUT_DIR=/dev/null/x"}, "folder", "/dev/null/x", "OUTPUT_DIR");
    expect_problem(other_machine() + Words{"CLOSED_NODES=1"}, "permissions", "renderD128: Permission denied", "group");
}

TEST_F(Doctor, WhatOnlyLeavesSomethingOutIsAWarning)
{
    machine.chip = "polaris12";
    Outcome outcome = simulate(DOCTOR, here() + Words{"DISPLAY=", "XDG_DATA_DIRS=/nonexistent", "HOME=/nonexistent"});
    EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
    EXPECT_THAT(outcome.out, ContainsRegex(finding("warning +chip", "unknown chip", "GFX9 to GFX12")));
    EXPECT_THAT(outcome.out, ContainsRegex(finding("warning +hotkey", "no display", "sqtt trigger")));
    EXPECT_THAT(outcome.out, ContainsRegex(finding("warning +manifests", "does not find", "XDG_DATA_DIRS")));
}

TEST_F(Doctor, AMissingLoaderDriverOrLayer)
{
    Outcome outcome = scratch.run(DOCTOR, here() + on_lavapipe() + Words{"VK_DRIVER_FILES=/nonexistent.json"});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.out, ContainsRegex(finding("PROBLEM +driver", "no GPU", "install a Vulkan driver")));

    std::ofstream(scratch.path("libvulkan.so.1")) << "broken";
    outcome = scratch.run(DOCTOR, here() + environment() + Words{"LD_LIBRARY_PATH=" + scratch.path()});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.out, ContainsRegex(finding("PROBLEM +loader", "libvulkan.so.1", "install")));

    std::filesystem::copy(DOCTOR[0], scratch.path("alone"));
    outcome = scratch.run({"./alone", "doctor"}, here() + on_lavapipe() + Words{"XDG_DATA_DIRS=/nonexistent"});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.out, ContainsRegex(finding("PROBLEM +layer", "does not load", "install it again")));
}

TEST_F(Doctor, AnotherVendorsGpuGivesTimingsAndNoSelfTest)
{
    Outcome outcome = scratch.run(SELF_TEST, here() + on_lavapipe());
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.out, ContainsRegex(finding("warning +driver", "llvmpipe.*timings only", "RADV")));
    EXPECT_THAT(outcome.out, HasSubstr("no GPU here can be traced"));
}

using SelfTest = OnEachMachine<Doctor>;
INSTANTIATE_TEST_SUITE_P(Machines, SelfTest,
                         testing::ValuesIn(machines("26.1", ONE_CHIP_OF_EACH_GENERATION,
                                                    {{"22.3", "navi21"}, {"25.0", "phoenix"}})),
                         machine_name);

TEST_P(SelfTest, PassesAndSaysThatItIsSimulated)
{
    /* Whatever the owner has set for games. */
    std::ofstream(scratch.path("vk_layer_settings.txt")) << "sqtt_capture.format = att\nsqtt_capture.process = y\n";
    Outcome outcome = simulate(SELF_TEST, here() + Words{"VK_SQTT_CAPTURE_DETAIL=timing", "VK_SQTT_CAPTURE_PROCESS=x"});
    EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
    EXPECT_THAT(outcome.out, HasSubstr("6 of 6 draws and dispatches"));
    EXPECT_THAT(outcome.out, EndsWith("The self-test passed on a simulated device.\n"));
    EXPECT_THAT(outcome.out, Not(HasSubstr("silicon")));
    EXPECT_EQ(folders_left(), 0u);
}

TEST_F(Doctor, TheSelfTestIgnoresTheSettingsFile)
{
    std::ofstream(scratch.path("vk_layer_settings.txt"))
        << "sqtt_capture.trigger_file = shoot\nsqtt_capture.detail = timing\n";
    std::ofstream(scratch.path("shoot")) << "";
    Outcome outcome = simulate(SELF_TEST, here());
    EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
    EXPECT_TRUE(std::filesystem::exists(scratch.path("shoot")));
}

TEST_F(Doctor, TheWorkloadIsValidVulkan)
{
    Outcome outcome = simulate(SELF_TEST, here() + Words{"VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation"});
    EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
    EXPECT_THAT(outcome.out + outcome.err, Not(HasSubstr("Validation Error")));
}

TEST_F(Doctor, TheSelfTestFailsWithoutMarkersAndKeepsTheCapture)
{
    Outcome outcome = simulate(SELF_TEST, here() + Words{"SQTT_SIM_NO_MARKERS=1"});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.out, ContainsRegex("PROBLEM +events +0 of 6"));
    EXPECT_THAT(outcome.out, HasSubstr("The self-test FAILED"));
    std::smatch folder;
    ASSERT_TRUE(std::regex_search(outcome.out, folder, std::regex("the files in (.*) to a bug report")));
    EXPECT_THAT(files_in(folder[1], ".rgp"), SizeIs(1));
}

TEST_F(Doctor, TheSelfTestFailsWithoutATrace)
{
    for (const char *fault : {"SQTT_SIM_NO_TOKENS=1", "SQTT_SIM_TRANSLATION_ERROR=0"}) {
        Outcome outcome = simulate(SELF_TEST, here() + Words{fault});
        EXPECT_EQ(outcome.status, 1) << fault;
        EXPECT_THAT(outcome.out, HasSubstr("The self-test FAILED"));
    }
}

TEST_F(Doctor, ARealGpuGetsNoPacketBeforeTheWarning)
{
    int terminal = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    ASSERT_EQ(unlockpt(terminal), 0);
    Words typed_at = simulation_of(Words{"sh", "-c", "exec \"$@\" <$0", ptsname(terminal)} + SELF_TEST);
    for (std::string answer : {"no\n", "\n"}) {
        process running =
            scratch.start(typed_at, environment() + here() + other_machine() + Words{"SQTT_SIM_EFFECTS=effects"});
        ASSERT_TRUE(process_wait_for_text(running.err_fd, "Press Enter"));
        EXPECT_TRUE(process_wait_for_text(running.out_fd, "never run on silicon"));
        EXPECT_EQ(count_lines(effects(), "job"), 0u);

        ASSERT_GT(write(terminal, answer.data(), answer.size()), 0);
        Outcome outcome = Scratch::wait(running);
        EXPECT_EQ(count_lines(effects(), "event 33"), answer == "\n" ? 1u : 0u);
        EXPECT_THAT(outcome.out, EndsWith(answer == "\n" ? "The self-test passed.\n" : "it was not run\n"));
    }
    close(terminal);
}
