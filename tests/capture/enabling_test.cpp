/* The installed product, and the ways to turn the layer on and off. */
#include "tests/capture/layer_test.h"

class Installed : public OnEachMachine<LayerTest>
{
  protected:
    void SetUp() override
    {
        LayerTest::SetUp();
        Outcome installed = scratch.run({CMAKE_COMMAND, "--install", BUILD_DIR, "--prefix", "first place"});
        ASSERT_EQ(installed.status, 0) << installed.err;
        std::filesystem::rename(scratch.path("first place"), scratch.path("moved here"));
    }

    size_t captures_with(const Words &env) const
    {
        size_t before = rgp_files().size();
        Outcome outcome = simulate(
            TRIANGLE, Words{"XDG_DATA_DIRS=" + scratch.path("moved here/share"), "VK_SQTT_CAPTURE_FRAMES=5"} + env);
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        EXPECT_THAT(messages(outcome), SizeIs(rgp_files().size() - before));
        return rgp_files().size() - before;
    }

    const std::string by_name = "VK_INSTANCE_LAYERS=VK_LAYER_sqtt_capture", by_switch = "VK_SQTT_CAPTURE=1";
};

/* The second comes with a 1.4 loader. */
INSTANTIATE_TEST_SUITE_P(Loaders, Installed, testing::Values(Machine{"22.3", "navi21"}, Machine{"26.1", "navi21"}),
                         machine_name);

TEST_P(Installed, EitherVariableEnablesTheLayerOnce)
{
    EXPECT_EQ(captures_with({}), 0u);
    EXPECT_EQ(captures_with({by_name}), 1u);
    EXPECT_EQ(captures_with({by_switch}), 1u);
    EXPECT_EQ(captures_with({by_name, by_switch}), 1u);
}

TEST_P(Installed, TheDisableVariableWinsWhateverItsValue)
{
    for (const char *disable : {"VK_SQTT_CAPTURE_DISABLE=1", "VK_SQTT_CAPTURE_DISABLE=0", "VK_SQTT_CAPTURE_DISABLE="}) {
        EXPECT_EQ(captures_with({by_name, disable}), 0u) << disable;
        EXPECT_EQ(captures_with({by_switch, disable}), 0u) << disable;
    }
}

TEST_P(Installed, TheCommandFindsItsOwnLayer)
{
    Words inside{SIMULATE, "--build", BUILD_DIR, "--radv", machine.radv, "--"};
    Outcome outcome = scratch.run(Words{"moved here/bin/sqtt", "run", "--frames", "5", "--"} + inside + TRIANGLE,
                                  environment() + Words{"VK_LOADER_DEBUG=layer"});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.err, testing::ContainsRegex("moved here/.*libVkLayer_sqtt_capture.so"));
    EXPECT_EQ(summary("/status", "sqtt-triangle_frame5"), "complete");
}

TEST(Library, ExportsOneSymbolAndNeedsOnlyTheCLibrary)
{
    Scratch scratch;
    const char *library = LIB_DIR "/libVkLayer_sqtt_capture.so";
    EXPECT_THAT(lines_of(scratch.run({"nm", "-D", "--defined-only", "-j", library}).out),
                ElementsAre("vkNegotiateLoaderLayerInterfaceVersion"));
    std::string headers = scratch.run({"objdump", "-p", library}).out;
    EXPECT_THAT(headers, HasSubstr("libc.so"));
    for (const std::string &line : lines_of(headers))
        if (line.find("NEEDED") != std::string::npos) {
            EXPECT_THAT(line, testing::ContainsRegex("(libc|ld-linux.*|libasan|libubsan)\\.so"));
        }
}

using Messages = LayerTest;

TEST_F(Messages, APipeThatNobodyReadsDoesNotKillTheProgram)
{
    const char *script = "import os, subprocess, sys; r, w = os.pipe(); os.close(r); "
                         "sys.exit(subprocess.call(sys.argv[1:], stderr=w))";
    Outcome outcome = scratch.run(Words{"/usr/bin/python3", "-c", script} + COMPUTE,
                                  on_lavapipe() + layer({"FRAMES=abc", "SUBMITS=2"}));
    EXPECT_EQ(outcome.status, 0);
    EXPECT_EQ(summary("/status"), "timing-only");
}
