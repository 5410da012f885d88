/* Stock RADV over the simulator, through scripts/simulate. */
#include "tests/harness/simulation.h"

using testing::HasSubstr;

static const Words VKCUBE{"/usr/bin/vkcube", "--c", "6"};

/* Drops the comment, and the values that are addresses: of the trace buffers, the SPM ring and RADV's copy shader. */
static Words comparable(const Words &lines)
{
    static const std::regex address("^(reg (30cc0|08d00|3679c|367a0|37204|0b830|0b908|0b910)) \\w+");
    Words result;
    for (const std::string &line : lines)
        result.push_back(std::regex_replace(line.substr(0, line.find("  #")), address, "$1"));
    return result;
}

#define ON(prefix, suite, version, ...) \
    INSTANTIATE_TEST_SUITE_P(prefix, suite, testing::ValuesIn(machines(version, {__VA_ARGS__})), machine_name)

using SimRadvRuns = OnEachMachine<Simulation>;
ON(System, SimRadvRuns, "22.3", "polaris12", "renoir", "navi21", "navi31");
ON(Backport, SimRadvRuns, "25.0", "polaris12", "gfx1201");
ON(Newest, SimRadvRuns, "26.1", "polaris12", "navi21");

TEST_P(SimRadvRuns, VkcubeDrawsEachFrame)
{
    Outcome outcome = simulate({"vkcube", "--c", "40"});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    Words lines = lines_of(effects());
    EXPECT_GE(std::count(lines.begin(), lines.end(), "draw 2d"), 40);
}

TEST_P(SimRadvRuns, VulkaninfoNamesTheDriverAndTheChip)
{
    Outcome outcome = simulate({"vulkaninfo", "--summary"});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.out, HasSubstr("Mesa " + machine.radv));
    std::regex device("RADV " + (machine.chip == "navi31" ? "(navi31|gfx1100)" : machine.chip), std::regex::icase);
    EXPECT_TRUE(std::regex_search(outcome.out, device)) << outcome.out;
}

/* Each version traces fewer chips than it runs. docs/simulator.md says why. */
using SimRadvTraceMode = OnEachMachine<Simulation>;
ON(System, SimRadvTraceMode, "22.3", "vega10", "navi10", "navi21", "vangogh");
ON(Backport, SimRadvTraceMode, "25.0", "vega10", "navi10", "navi21", "rembrandt_harvested", "navi31", "strix1");
ON(Newest, SimRadvTraceMode, "26.1", "renoir", "vangogh", "raphael", "rembrandt", "rembrandt_harvested", "navi33",
   "phoenix");

TEST_P(SimRadvTraceMode, WritesACaptureWithTheMarkers)
{
    Outcome outcome = trace_with_radv(VKCUBE);
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(outcome.out.substr(0, 4), "B00P");
    EXPECT_THAT(read_file(scratch.path("tokens")), testing::AllOf(HasSubstr("userdata se=0"), HasSubstr("end se=0")));
}

using SimRadvRecordings = OnEachMachine<Simulation>;
ON(Newest, SimRadvRecordings, "26.1", "vega10", "navi10", "navi21", "navi31", "strix1", "gfx1201");

TEST_P(SimRadvRecordings, LiveStartAndStopEqualThem)
{
    SKIP_WITHOUT_REFERENCE();
    Outcome outcome = trace_with_radv(VKCUBE);
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(outcome.out.substr(0, 4), "B00P");

    for (auto [file, mark] : {std::pair{"/start.txt", "event 33"}, std::pair{"/stop.txt", "event 34"}}) {
        Words recorded = comparable(lines_of(read_file(REFERENCE_DIR "/radv/" + machine.chip + file)));
        Words live = comparable(job_with(effects(), mark));
        ASSERT_GT(recorded.size(), 10u);
        ASSERT_GT(live.size(), recorded.size());
        /* The recordings leave out the preamble that RADV puts before every job. */
        live.erase(live.begin(), live.end() - ptrdiff_t(recorded.size()));
        EXPECT_EQ(live, recorded) << file;
    }
}

TEST(SimScripts, ChildrenInheritTheDeviceAndTheStatusIsPassedOn)
{
    Outcome outcome = Scratch().run({SIMULATE, "--build", BUILD_DIR, "--chip", "vega10", "--", "sh", "-c",
                                     "cat /sys/class/drm/card1/device/device; exit 77"},
                                    sanitizer_environment());
    EXPECT_EQ(outcome.status, 77);
    EXPECT_EQ(outcome.out, "0x687f\n");
}

TEST(SimScripts, ADriverThatCannotBeFetchedGivesTheSkipCode)
{
    Scratch scratch;
    std::ofstream(scratch.path("apt.conf"))
        << "Dir::Etc::SourceList \"/dev/null\"; Dir::Etc::SourceParts \"/dev/null\";";
    Outcome outcome = scratch.run({SIMULATE, "--build", BUILD_DIR, "--radv", "25.0", "--", "true"},
                                  {"XDG_CACHE_HOME=" + scratch.path(), "APT_CONFIG=" + scratch.path("apt.conf")});
    EXPECT_EQ(outcome.status, 77);
    EXPECT_THAT(outcome.err, HasSubstr("no Debian mirror"));
}
