/* Stock RADV over the simulator, through scripts/simulate. */
#include "tests/harness/harness.h"

#include <algorithm>
#include <csignal>
#include <dlfcn.h>
#include <regex>
#include <unistd.h>

using testing::HasSubstr;

constexpr const char *SIMULATE = SOURCE_DIR "/scripts/simulate";

/* A simulator built with AddressSanitizer needs its runtime first, in programs that were not. */
static Words sanitizer_environment()
{
    Dl_info runtime{};
    void *symbol = dlsym(RTLD_DEFAULT, "__asan_init");
    if (!symbol || !dladdr(symbol, &runtime))
        return {};
    return {std::string("LD_PRELOAD=") + runtime.dli_fname, "ASAN_OPTIONS=detect_leaks=0"};
}

/* The lines of the job that holds `mark`, without markers, which the recordings keep apart. */
static Words job_with(const std::string &effects, const std::string &mark)
{
    size_t position = effects.find("\n" + mark + "\n");
    if (position == std::string::npos)
        return {};
    size_t begin = effects.rfind("\njob ", position) + 1;
    Words job;
    for (const std::string &line : lines_of(effects.substr(begin, effects.find("\njob ", position) - begin)))
        if (line.rfind("userdata", 0) && line.rfind("vmid", 0))
            job.push_back(line);
    return job;
}

/* Drops the comment, and the values that are addresses: of the trace buffers, the SPM ring and RADV's copy shader. */
static Words comparable(const Words &lines)
{
    static const std::regex address("^(reg (30cc0|08d00|3679c|367a0|37204|0b830|0b908|0b910)) \\w+");
    Words result;
    for (const std::string &line : lines)
        result.push_back(std::regex_replace(line.substr(0, line.find("  #")), address, "$1"));
    return result;
}

/* An X server on a free display. */
struct Display {
    explicit Display(const Scratch &scratch)
        : server(
              scratch.start({"Xvfb", "-displayfd", "1", "-noreset", "-nolisten", "tcp", "-screen", "0", "640x640x24"}))
    {
        char text[16] = "";
        for (int tries = 0; tries < 3000 && !strchr(text, '\n'); tries++) {
            usleep(10000);
            EXPECT_GE(pread(server.out_fd, text, sizeof(text) - 1, 0), 0);
        }
        number.assign(text, strcspn(text, "\n"));
    }
    Display(const Display &) = delete;
    ~Display()
    {
        kill(server.pid, SIGTERM);
        Scratch::wait(server);
    }
    process server;
    std::string number;
};

class SimRadv : public testing::TestWithParam<std::tuple<const char *, const char *>>
{
  protected:
    Outcome simulate(const Words &program, const Words &env = {}) const
    {
        Words command{SIMULATE, "--build", BUILD_DIR, "--radv", version, "--chip", chip, "--"};
        Words common{"DISPLAY=:" + display.number, "SQTT_SIM_EFFECTS=effects", "SQTT_SIM_TOKENS=tokens"};
        return scratch.run(command + program, common + env + sanitizer_environment());
    }

    /* RADV names its file after the program and the second, so each test runs vkcube under a name of its own. */
    Outcome capture() const
    {
        std::string name = "cube-" + std::to_string(getpid());
        std::filesystem::create_symlink("/usr/bin/vkcube", scratch.path(name));
        Outcome outcome = simulate({scratch.path(name), "--c", "6"},
                                   version == "22.3" ? Words{"RADV_THREAD_TRACE=3"}
                                                     : Words{"MESA_VK_TRACE=rgp", "MESA_VK_TRACE_FRAME=3"});
        std::smatch saved;
        if (std::regex_search(outcome.err, saved, std::regex("saved to '(/tmp/" + name + "_.*)'"))) {
            outcome.out = read_file(saved[1]);
            std::filesystem::remove(saved.str(1));
        }
        return outcome;
    }

    void SetUp() override
    {
        if (version == "22.3")
            return;
        Outcome fetched = Scratch::wait(scratch.start({SOURCE_DIR "/scripts/fetch-radv", version}), 280);
        if (fetched.status == 77)
            GTEST_SKIP() << fetched.err;
        ASSERT_EQ(fetched.status, 0) << fetched.err;
    }

    Scratch scratch;
    Display display{scratch};
    std::string version = std::get<0>(GetParam()), chip = std::get<1>(GetParam());
};

static std::string case_name(const testing::TestParamInfo<SimRadv::ParamType> &info)
{
    return "radv" + std::string(std::get<0>(info.param), 2) + "_" + std::get<1>(info.param);
}

#define ON(prefix, suite, version, ...)                                                                               \
    INSTANTIATE_TEST_SUITE_P(prefix, suite, testing::Combine(testing::Values(version), testing::Values(__VA_ARGS__)), \
                             case_name)

using SimRadvRuns = SimRadv;
ON(System, SimRadvRuns, "22.3", "polaris12", "renoir", "navi21", "navi31");
ON(Backport, SimRadvRuns, "25.0", "polaris12", "gfx1201");
ON(Newest, SimRadvRuns, "26.1", "polaris12", "navi21");

TEST_P(SimRadvRuns, VkcubeDrawsEachFrame)
{
    Outcome outcome = simulate({"vkcube", "--c", "40"});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    Words effects = lines_of(read_file(scratch.path("effects")));
    EXPECT_GE(std::count(effects.begin(), effects.end(), "draw 2d"), 40);
}

TEST_P(SimRadvRuns, VulkaninfoNamesTheDriverAndTheChip)
{
    Outcome outcome = simulate({"vulkaninfo", "--summary"});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.out, HasSubstr("Mesa " + version));
    std::regex device("RADV " + (chip == "navi31" ? "(navi31|gfx1100)" : chip), std::regex::icase);
    EXPECT_TRUE(std::regex_search(outcome.out, device)) << outcome.out;
}

/* Each version traces fewer chips than it runs. docs/simulator.md says why. */
using SimRadvTraceMode = SimRadv;
ON(System, SimRadvTraceMode, "22.3", "vega10", "navi10", "navi21", "vangogh");
ON(Backport, SimRadvTraceMode, "25.0", "vega10", "navi10", "navi21", "rembrandt_harvested", "navi31", "strix1");
ON(Newest, SimRadvTraceMode, "26.1", "renoir", "vangogh", "raphael", "rembrandt", "rembrandt_harvested", "navi33",
   "phoenix");

TEST_P(SimRadvTraceMode, WritesACaptureWithTheMarkers)
{
    Outcome outcome = capture();
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(outcome.out.substr(0, 4), "B00P");
    EXPECT_THAT(read_file(scratch.path("tokens")), testing::AllOf(HasSubstr("userdata se=0"), HasSubstr("end se=0")));
}

using SimRadvRecordings = SimRadv;
ON(Newest, SimRadvRecordings, "26.1", "vega10", "navi10", "navi21", "navi31", "strix1", "gfx1201");

TEST_P(SimRadvRecordings, LiveStartAndStopEqualThem)
{
    SKIP_WITHOUT_REFERENCE();
    Outcome outcome = capture();
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(outcome.out.substr(0, 4), "B00P");

    for (auto [file, mark] : {std::pair{"/start.txt", "event 33"}, std::pair{"/stop.txt", "event 34"}}) {
        Words recorded = comparable(lines_of(read_file(REFERENCE_DIR "/radv/" + chip + file)));
        Words live = comparable(job_with(read_file(scratch.path("effects")), mark));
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
