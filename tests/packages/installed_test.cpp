/* The man page, the completion and the CMake package, and what harnesses meet on particular machines. */
#include "tests/capture/layer_test.h"

using testing::AllOf;
using testing::Contains;

static const std::string SQTT = BIN_DIR "/sqtt";

static Words matches(const std::string &text, const std::string &pattern)
{
    std::regex expression(pattern);
    return {std::sregex_token_iterator(text.begin(), text.end(), expression, 1), {}};
}

TEST(ManPage, HasEveryCommandAndOption)
{
    Scratch scratch;
    Outcome page = scratch.run({"groff", "-man", "-ww", "-Tascii", "-P-cbou", BUILD_DIR "/share/man/man1/sqtt.1"});
    EXPECT_EQ(page.err, "");
    Words commands = matches(scratch.run({SQTT, "--help"}).out, "\n  ([a-z0-9]+) ");
    EXPECT_THAT(commands, AllOf(Contains("run"), Contains("doctor")));
    for (const std::string &command : commands) {
        EXPECT_THAT(page.out, HasSubstr("\n   sqtt " + command + "\n"));
        for (const std::string &option : matches(scratch.run({SQTT, command, "--help"}).out, "(--[a-z-]+)"))
            EXPECT_THAT(page.out, HasSubstr(option));
    }
}

/* What Bash offers for the last word. */
static Words complete(const Words &typed)
{
    const char *script = "source \"$0\"; COMP_WORDS=(\"$@\") COMP_CWORD=$(($# - 1)); "
                         "_sqtt \"$1\" \"${@: -1}\" \"${@: -2:1}\"; for w in \"${COMPREPLY[@]}\"; do echo \"$w\"; done";
    return lines_of(
        Scratch().run(Words{"bash", "-c", script, SOURCE_DIR "/packaging/completion.bash", SQTT} + typed).out);
}

TEST(Completion, OffersCommandsOptionsAndChoices)
{
    EXPECT_THAT(complete({"doc"}), ElementsAre("doctor"));
    EXPECT_THAT(complete({"doctor", "--s"}), ElementsAre("--self-test"));
    EXPECT_THAT(complete({"run", "--output"}), ElementsAre("--output-dir", "--output-name"));
    EXPECT_THAT(complete({"run", "--detail", ""}), ElementsAre("instructions", "waves", "timing"));
    EXPECT_THAT(complete({"run", "--clocks", "=", "p"}), ElementsAre("peak"));
    EXPECT_THAT(complete({"run", "--", "vkcub"}), Contains("vkcube"));
    EXPECT_THAT(complete({"dump", "wa"}), ElementsAre("waves"));
    /* Bash then offers files. */
    EXPECT_THAT(complete({"run", "--output-dir", ""}), IsEmpty());
    EXPECT_THAT(complete({"run", "--", "vkcube", "--fr"}), IsEmpty());
    EXPECT_THAT(complete({"info", ""}), IsEmpty());
}

class CMakePackage : public LayerTest
{
  protected:
    Outcome configure(const std::string &calls) const
    {
        std::ofstream(scratch.path("CMakeLists.txt")) << "cmake_minimum_required(VERSION 3.20)\nproject(game NONE)\n"
                                                         "enable_testing()\nfind_package(sqtt 0.1 REQUIRED)\n"
                                                      << calls << "\n";
        return scratch.run({CMAKE_COMMAND, "-S", ".", "-B", "a build", "-DCMAKE_PREFIX_PATH=" BUILD_DIR});
    }

    Outcome test(const std::string &name) const
    {
        return scratch.run({"ctest", "--test-dir", "a build", "--output-on-failure", "--no-tests=error", "-R", name},
                           on_lavapipe());
    }
};

TEST_F(CMakePackage, ACaptureIsATest)
{
    std::string add = "sqtt_add_capture_test(COMMAND sh -c \"exec '" + COMPUTE[0] + "'\" SETTINGS --detail timing ";
    Outcome configured = configure(add + "--submits 3 NAME \"the good one\")\n" + add + "--submits 500 NAME never)\n" +
                                   add + "--submits 3 NAME unfounded BASELINE missing.rgp)");
    ASSERT_EQ(configured.status, 0) << configured.err;
    for (int run = 0; run < 2; run++) {
        Outcome good = test("good");
        EXPECT_EQ(good.status, 0) << good.out;
        EXPECT_THAT(files_in(scratch.path("a build/sqtt-captures/the good one"), ".rgp"), SizeIs(1));
    }
    EXPECT_THAT(test("never").out, AllOf(HasSubstr("Failed"), HasSubstr("never came")));
    EXPECT_THAT(test("unfounded").out, AllOf(HasSubstr("Failed"), HasSubstr("missing.rgp")));

    configure(add + "--submits 3 NAME \"the good one\" BASELINE \"a build/sqtt-captures/the good one\")");
    EXPECT_THAT(test("good").out, AllOf(HasSubstr("Failed"), HasSubstr("copy it elsewhere")));
    EXPECT_THAT(files_in(scratch.path("a build/sqtt-captures/the good one"), ".rgp"), SizeIs(1));
}

TEST_F(CMakePackage, AMistakeStopsTheConfiguration)
{
    EXPECT_THAT(configure("sqtt_add_capture_test(NAME .. COMMAND true)").err, HasSubstr("needs a NAME"));
    EXPECT_THAT(configure("sqtt_add_capture_test(NAME a)").err, HasSubstr("needs a COMMAND"));
    EXPECT_THAT(configure("sqtt_add_capture_test(NAME a FAIL_ABOVE 5% COMMAND true)").err, HasSubstr("no BASELINE"));
    /* A variable that is empty by mistake must not switch the gate off. */
    EXPECT_THAT(configure("sqtt_add_capture_test(NAME a BASELINE \"\" COMMAND true)").err, HasSubstr("a value"));
}

using Vega = OnEachMachine<LayerTest>;
INSTANTIATE_TEST_SUITE_P(Machines, Vega, testing::ValuesIn(machines("22.3", {"vega10", "navi10"})), machine_name);

TEST_P(Vega, AloneGetsTheNoteThatRgpDoesNotListIt)
{
    capture(TRIANGLE, {"FRAMES=5"});
    Outcome info = scratch.run({SQTT, "info", "capture.rgp"});
    EXPECT_EQ(info.status, 0) << info.err;
    for (const std::string &text : {summary("/notes"), info.out})
        EXPECT_EQ(text.find("RGP lists RDNA chips only; sqtt reads") != std::string::npos, machine.chip == "vega10");
}

using BothTracers = OnEachMachine<LayerTest>;
INSTANTIATE_TEST_SUITE_P(Machines, BothTracers, testing::Values(Machine{"25.0", "navi21"}), machine_name);

TEST_P(BothTracers, TheLayerYieldsToMesaVkTrace)
{
    Outcome outcome = trace_with_radv(TRIANGLE, layer({"FRAMES=3-5"}));
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_TRUE(RgpCapture(outcome.out).sound);
    EXPECT_THAT(messages(outcome), ElementsAre(HasSubstr("this layer yields")));
    EXPECT_EQ(summary("/status"), "timing-only");
    EXPECT_EQ(count_lines(effects(), "event 33"), 1u);
}
