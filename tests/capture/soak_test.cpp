/* 100,000 frames, with a capture in each hundred. */
#include "tests/capture/layer_test.h"

#include <map>

using Samples = std::map<std::string, std::vector<long>>;

constexpr int FRAMES_BETWEEN = 100;

static void take_sample(pid_t pid, Samples &samples)
{
    std::string folder = "/proc/" + std::to_string(pid), status = read_file(folder + "/status");
    Words maps = lines_of(read_file(folder + "/maps"));
    auto figure = [&](const char *name) { return atol(status.c_str() + status.find(name) + strlen(name)); };
    samples["anonymous KiB"].push_back(figure("RssAnon:"));
    samples["threads"].push_back(figure("Threads:"));
    samples["descriptors"].push_back(std::distance(std::filesystem::directory_iterator(folder + "/fd"), {}));
    /* The simulator keeps each buffer in shared memory of its own. */
    samples["GPU buffers"].push_back(std::count_if(
        maps.begin(), maps.end(), [](const std::string &line) { return line.find("/dev/zero") != std::string::npos; }));
}

using Soak = LayerTest;

TEST_F(Soak, NothingGrows)
{
    const int captures = 1000;
    std::string frames;
    for (int i = 1; i <= captures; i++)
        frames += (i > 1 ? "," : "") + std::to_string(i * FRAMES_BETWEEN);
    machine.radv = "25.0";
    if (simulate(TRIANGLE).status == 77)
        GTEST_SKIP() << "RADV 25.0 cannot be downloaded";
    /* It never ends by itself, so that no sample is of its teardown. */
    process child = scratch.start(simulation_of(DRAWS + Words{"--frames", "2000000000"}),
                                  environment() + layer({"FRAMES=" + frames, "OUTPUT_NAME={frame}"}));

    Samples early, late;
    for (int i = 1; i <= captures && !HasFailure(); i++) {
        std::string name = std::to_string(i * FRAMES_BETWEEN);
        EXPECT_TRUE(process_wait_for_text(child.err_fd, ("frame " + name + ": ").c_str()));
        EXPECT_EQ(summary("/status", name), "complete");
        std::filesystem::remove(scratch.path(name + ".rgp"));
        if (i > captures / 10 && (i <= captures / 4 || i > captures * 3 / 4))
            take_sample(child.pid, i <= captures / 4 ? early : late);
    }
    kill(child.pid, SIGKILL);
    Scratch::wait(child);

    /* A sample can fall on an armed layer or an idle one, so growth is a late low above the early high. */
    ASSERT_THAT(late, SizeIs(4));
    for (const auto &[what, values] : late) {
        auto [early_low, early_high] = std::minmax_element(early[what].begin(), early[what].end());
        auto [late_low, late_high] = std::minmax_element(values.begin(), values.end());
        printf("%s: %ld to %ld, then %ld to %ld\n", what.c_str(), *early_low, *early_high, *late_low, *late_high);
        bool is_memory = what == "anonymous KiB";
        /* AddressSanitizer holds freed memory back. */
        if (!is_memory || sanitizer_environment().empty()) {
            EXPECT_LE(*late_low, *early_high + (is_memory ? 256 : 0)) << what;
        }
    }
}
