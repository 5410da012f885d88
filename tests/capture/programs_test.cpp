/* Unmodified programs, on each driver that runs them. */
#include "tests/capture/layer_test.h"

#include <set>

struct Program {
    std::string name;
    Words command, env;
    std::string trigger;
    bool is_endless = false;
};

static const Words ZINK{"MESA_LOADER_DRIVER_OVERRIDE=zink", "GALLIUM_DRIVER=zink"};

static const Program PROGRAMS[] = {
    {"vkcube", VKCUBE, {}, "FRAMES=5"},
    /* At its own end it can close its window under a present, and then fails. */
    {"glmark2", {"/usr/bin/glmark2", "-s", "320x240", "-b", "build:duration=1000"}, ZINK, "FRAMES=10", true},
    {"mpv",
     {"/usr/bin/mpv", "--no-config", "--vo=gpu", "--gpu-api=vulkan", "--gpu-sw=yes", "--gpu-context=x11vk", "--ao=null",
      "--frames=12", "--untimed", "av://lavfi:testsrc"},
     {},
     "FRAMES=6"},
    {"gears", {"/usr/bin/vkd3d-gears"}, {}, "FRAMES=10", true},
    {"ffmpeg",
     {"/usr/bin/ffmpeg", "-nostdin", "-init_hw_device", "vulkan=vk", "-filter_hw_device", "vk", "-f", "lavfi", "-i",
      "testsrc=s=320x240", "-frames:v", "10", "-vf", "format=rgba,hwupload,gblur_vulkan,hwdownload,format=rgba", "-f",
      "null", "-"},
     {},
     "SUBMITS=8-16"},
};

class Programs : public LayerTest, public testing::WithParamInterface<std::tuple<Program, std::string>>
{
  protected:
    Programs()
    {
        machine.radv = driver == "lavapipe" ? "22.3" : driver;
    }

    /* Returns all that it printed. */
    std::string run_until_saved(const Words &command, const Words &env) const
    {
        process child = scratch.start(command, env + program.env);
        EXPECT_TRUE(process_wait_for_text(child.err_fd, ": saved "));
        if (program.is_endless)
            kill(child.pid, SIGKILL);
        Outcome outcome = Scratch::wait(child);
        EXPECT_TRUE(outcome.status == 0 || program.is_endless) << outcome.err;
        return outcome.out + outcome.err;
    }

    const Program program = std::get<0>(GetParam());
    const std::string driver = std::get<1>(GetParam());
};

static std::string program_name(const testing::TestParamInfo<Programs::ParamType> &info)
{
    return std::get<0>(info.param).name + "_" + std::get<1>(info.param).substr(0, 2);
}

using OnRadv = Programs;
INSTANTIATE_TEST_SUITE_P(Each, OnRadv,
                         testing::Combine(testing::ValuesIn(PROGRAMS), testing::Values("22.3", "25.0", "26.1")),
                         program_name);

TEST_P(OnRadv, TheCaptureIsWhole)
{
    run_until_saved(simulation_of(program.command),
                    environment() + layer({program.trigger, "ALWAYS_ARMED=1"}) + Words{"LIBGL_KOPPER_DRI2=1"});
    EXPECT_EQ(summary("/status"), "complete");
    EXPECT_EQ(summary("/trace/unedited_ibs"), "[ ]");
    EXPECT_EQ(summary("/trace/pipelines_without_code"), "[ ]");
    EXPECT_EQ(summary("/trace/command_buffers_recorded_unarmed"), "0");
    RgpCapture rgp(rgp_bytes());
    EXPECT_THAT(rgp.markers(MARKER_EVENT), testing::Not(IsEmpty()));
    EXPECT_THAT(rgp.markers(MARKER_BARRIER_START), testing::Not(IsEmpty()));
    EXPECT_EQ(rgp.markers(MARKER_BARRIER_START).size(), rgp.markers(MARKER_BARRIER_END).size());
    expect_valid_summary();
}

using OnLavapipe = Programs;
INSTANTIATE_TEST_SUITE_P(Each, OnLavapipe, testing::Combine(testing::ValuesIn(PROGRAMS), testing::Values("lavapipe")),
                         program_name);

static std::set<std::string> broken_rules(const std::string &text)
{
    std::regex rule("\\[ (VUID|UNASSIGNED)[-\\w]+");
    return {std::sregex_token_iterator(text.begin(), text.end(), rule), {}};
}

/* Some of them break rules of their own. Validation above the layer sees those, and below it ours as well. */
TEST_P(OnLavapipe, TheLayerAddsNoValidationMessage)
{
    Words env = on_lavapipe() + layer({program.trigger}) + Words{"LIBGL_ALWAYS_SOFTWARE=1"};
    Words command = Words{"/usr/bin/stdbuf", "-oL"} + program.command;
    /* It takes a software device only by name. */
    if (program.name == "mpv") {
        scratch.run(TRIANGLE, on_lavapipe() + layer({"FRAMES=1", "OUTPUT_NAME=probe"}));
        command.push_back("--vulkan-device=" + summary("/device/name", "probe"));
    }
    std::string with_ours = run_until_saved(command, env + VALIDATION_BELOW);
    EXPECT_EQ(summary("/status"), "timing-only");
    EXPECT_THAT(queue_events(RgpCapture(rgp_bytes()), COMMAND_BUFFER_EVENT), testing::Not(IsEmpty()));
    std::set<std::string> its_own = broken_rules(run_until_saved(command, env + VALIDATION_ABOVE));
    /* A race at its exit, which one run may not show: it broke this rule in 7 of 48 runs with validation alone. */
    if (program.name == "mpv")
        its_own.insert("[ VUID-vkDestroySemaphore-semaphore-01137");
    EXPECT_THAT(broken_rules(with_ours), testing::IsSubsetOf(its_own));
}
