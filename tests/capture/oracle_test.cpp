/* Our captures beside those of RADV 26.1's own trace mode: live on the same simulated chip, and as recorded. */
#include "tests/capture/layer_test.h"

#include <set>

static bool matches(const std::string &line, const char *pattern)
{
    return std::regex_search(line, std::regex(pattern));
}

/* Drops comments, and the parts of values that are the trace buffer's address. */
static std::string comparable(std::string line)
{
    line = line.substr(0, line.find("  #"));
    return std::regex_replace(line, std::regex("^(reg (30cc0|08d00|3679c|367a0)) (?!00001ff8)\\w+"), "$1 ADDRESS");
}

/* RADV's start or stop, from its first wait for idle, with what we leave out on purpose taken away. */
static Words radv_sequence(const Words &job, bool is_start)
{
    Words kept;
    auto begin = std::find(job.begin(), job.end(), "event 10");
    /* RADV starts and stops in command buffers, which have a preamble before them and a flush behind them. */
    auto last_event = std::find(job.begin(), job.end(), is_start ? "event 33" : "event 34");
    for (auto at = begin; at != last_event; ++at)
        begin = *at == "event 10" ? at : begin;
    for (auto at = begin; at != job.end(); ++at) {
        std::string line = comparable(*at);
        /* The streaming counters' controls and events, which tests/counters compares. */
        if (matches(line, "^reg (36020|0b82c|36780) |^event 1[78]"))
            continue;
        kept.push_back(line);
        /* What follows is the counters' start, or the copy to RADV's staging buffer. */
        if (line == "event 33" || (!is_start && matches(line, "^reg (372fc|37390) ")))
            break;
        if (!is_start && matches(line, "^reg 311[02]0 ") && !matches(*(at + 1 == job.end() ? at : at + 1), "^reg 37"))
            break;
    }
    if (!is_start)
        return kept;

    /* The counters' set-up lies between the SQG events and the selection of the first traced engine. */
    auto events = std::find_if(kept.begin(), kept.end(), [](auto &line) { return matches(line, "^reg 311[02]0 "); });
    auto first =
        std::find_if(events, kept.end(), [](auto &line) { return matches(line, "^reg (30cdc|08d04|367a4|36798) "); });
    if (first != kept.end())
        kept.erase(events + 1, first - 1);
    return kept;
}

/* Ours, with what we add on purpose checked and taken away. */
static Words our_sequence(Words job, bool is_start)
{
    std::transform(job.begin(), job.end(), job.begin(), comparable);
    if (job.size() < 8)
        return job;
    /* No driver preamble runs before our jobs, so they open with CONTEXT_CONTROL, as RADV 25.0's do. */
    EXPECT_EQ(job[1], "packet 28");
    job.erase(job.begin(), job.begin() + 2);
    if (is_start) {
        /* We wait for idle once more after the start, as PAL does. */
        auto started = std::find(job.begin(), job.end(), "event 33") + 1;
        EXPECT_EQ(Words(started, job.end()), Words(job.begin(), job.begin() + (job.end() - started)));
        job.erase(started, job.end());
    }
    return job;
}

static void expect_same_sequences(const std::string &our_effects, const Words &start, Words stop)
{
    EXPECT_EQ(our_sequence(job_with(our_effects, "event 33"), true), radv_sequence(start, true));
    /* On GFX11.0 RADV takes the base off the write pointer with a GPU atomic, which PAL forbids on some memory. We
     * subtract on the CPU. */
    stop.erase(std::remove_if(stop.begin(), stop.end(), [](auto &line) { return matches(line, "^atomic"); }),
               stop.end());
    Words ours = our_sequence(job_with(our_effects, "event 34"), false);
    EXPECT_GT(ours.size(), 12u);
    EXPECT_EQ(ours, radv_sequence(stop, false));
}

static void expect_same_description(const RgpCapture &ours, const RgpCapture &theirs, bool same_clocks)
{
    ASSERT_TRUE(ours.sound) << ours.fault.reason;
    ASSERT_TRUE(theirs.sound) << theirs.fault.reason;
    rgp_asic_info asic = ours.file.asic;
    if (!same_clocks) {
        asic.trace_shader_hz = theirs.file.asic.trace_shader_hz;
        asic.trace_memory_hz = theirs.file.asic.trace_memory_hz;
    }
    for (size_t offset = 0; offset < sizeof(asic); offset += 4)
        EXPECT_EQ(*(const uint32_t *)((const char *)&asic + offset),
                  *(const uint32_t *)((const char *)&theirs.file.asic + offset))
            << "at byte " << offset << " of the description";
    ASSERT_EQ(ours.file.streams.count, theirs.file.streams.count);
    for (size_t i = 0; i < ours.file.streams.count; i++)
        EXPECT_EQ(memcmp(&ours.file.streams.items[i].desc, &theirs.file.streams.items[i].desc, sizeof(rgp_sqtt_desc)),
                  0);
}

using LiveRadv = OnEachMachine<LayerTest>;
INSTANTIATE_TEST_SUITE_P(Recorded, LiveRadv, testing::ValuesIn(machines("26.1", ONE_CHIP_OF_EACH_GENERATION)),
                         machine_name);
INSTANTIATE_TEST_SUITE_P(Unrecorded, LiveRadv,
                         testing::ValuesIn(machines("26.1", {"renoir", "vangogh", "raphael", "rembrandt",
                                                             "rembrandt_harvested", "navi33", "phoenix"})),
                         machine_name);

TEST_P(LiveRadv, StartsStopsAndDescribesTheDeviceAsWeDo)
{
    RgpCapture theirs(trace_with_radv(DRAWS).out);
    Words start = job_with(effects(), "event 33"), stop = job_with(effects(), "event 34");
    capture(DRAWS, {"FRAMES=4", "COUNTERS=none"});
    expect_same_sequences(effects(), start, stop);
    expect_same_description(RgpCapture(rgp_bytes()), theirs, true);
}

TEST_P(LiveRadv, MasksInstructionTokensAsWeDo)
{
    if (machine.chip == "vega10" || machine.chip == "renoir")
        GTEST_SKIP() << "RADV cannot turn instruction tokens off on GFX9";
    trace_with_radv(DRAWS, {"RADV_THREAD_TRACE_INSTRUCTION_TIMING=false"});
    Words start = job_with(effects(), "event 33"), stop = job_with(effects(), "event 34");
    capture(DRAWS, {"FRAMES=4", "COUNTERS=none", "DETAIL=waves"});
    expect_same_sequences(effects(), start, stop);
}

/* The recordings need no download, so they are compared on whichever RADV runs the chip. */
using RecordedRadv = OnEachMachine<LayerTest>;
INSTANTIATE_TEST_SUITE_P(Each, RecordedRadv,
                         testing::ValuesIn(machines("26.1", {"strix1", "gfx1201"},
                                                    machines("22.3", {"vega10", "navi10", "navi21", "navi31"}))),
                         machine_name);

TEST_P(RecordedRadv, StartsStopsAndDescribesTheDeviceAsWeDo)
{
    SKIP_WITHOUT_REFERENCE();
    std::string recording = REFERENCE_DIR "/radv/" + machine.chip;
    capture(DRAWS, {"FRAMES=4", "COUNTERS=none"});
    expect_same_sequences(effects(), lines_of(read_file(recording + "/start.txt")),
                          lines_of(read_file(recording + "/stop.txt")));
    /* The stub kernel of the recordings had no clock sensors. */
    expect_same_description(RgpCapture(rgp_bytes()), RgpCapture(read_file(recording + "/capture.rgp")), false);
}

/* What stands between an event's last word and the end of its draw: on GFX12 two more writes, then the marker event. */
static Words packets_round_first_draw(const Words &lines)
{
    auto draw = std::find(lines.begin(), lines.end(), "draw 2d");
    Words shape;
    for (auto at = draw; at != lines.end() && at != lines.begin() && !matches(*at, "^userdata"); --at)
        if (matches(*at, "^reg 30d1c|^draw"))
            shape.insert(shape.begin(), *at);
    for (auto at = draw; at != lines.end() && at < draw + 2; ++at)
        shape.push_back(*at);
    return shape;
}

TEST_P(RecordedRadv, MarksADrawAsWeDo)
{
    SKIP_WITHOUT_REFERENCE();
    Words recorded = lines_of(read_file(REFERENCE_DIR "/radv/" + machine.chip + "/markers.txt"));
    capture(DRAWS, {"FRAMES=4"});
    Words ours = lines_of(effects().substr(effects().find("event 33")));
    EXPECT_EQ(packets_round_first_draw(ours), packets_round_first_draw(recorded));

    auto forms = [](const Words &lines) {
        std::set<std::string> found;
        for (const std::string &line : lines)
            if (line.rfind("userdata", 0) == 0)
                found.insert(line.substr(line.rfind(' ')));
        return found;
    };
    EXPECT_THAT(forms(ours), SizeIs(1));
    EXPECT_EQ(forms(ours), forms(recorded));
}
