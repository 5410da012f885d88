/* Counters in whole captures: beside RADV 26.1's, through the layer, and through the command. */
#include "tests/capture/layer_test.h"
#include "tests/counters/signals.h"

#include <map>
#include <numeric>
#include <set>

using testing::Contains;
using testing::Not;
using testing::StartsWith;

static const std::string SQTT = BIN_DIR "/sqtt";

/* A register write, with the GRBM_GFX_INDEX in force; or an event, with register 0. */
using Write = std::tuple<uint32_t, uint32_t, uint32_t, std::string>;

/* What a start or a stop does to the counters, and the trace's events that stand among that. */
static std::vector<Write> counter_writes(const Words &job, bool is_start)
{
    std::vector<Write> writes;
    uint32_t grbm_index = 0xe0000000, reg, value;
    char form[32];
    bool in_preamble = true;
    for (const std::string &line : job) {
        if (sscanf(line.c_str(), "event %x", &value) == 1 && std::set<uint32_t>{0x17, 0x18, 0x33, 0x34}.count(value))
            writes.emplace_back(grbm_index, 0, value, "");
        if (line == "event 10" && !is_start && (writes.empty() || in_preamble))
            writes.clear();
        in_preamble &= line != "event 34";
        if (sscanf(line.c_str(), "reg %x %x %31s", &reg, &value, form) != 3)
            continue;
        grbm_index = reg == 0x30800 ? value : grbm_index;
        if (is_start && reg == 0x36020 && value == 0)
            writes.clear();
        /* The ring lies elsewhere, and ours is cut to whole samples, as PAL's is, so that a wrap shows. */
        if (reg == 0xb82c || (reg >= 0x36000 && reg < 0x36790) || (reg >= 0x36800 && reg < 0x372fc))
            writes.emplace_back(grbm_index, reg, reg >= 0x37204 && reg <= 0x3720c ? 0 : value, form);
    }
    return writes;
}

static uint16_t mend_global_muxsel(uint16_t muxsel, bool gfx11, bool gfx12, std::map<uint16_t, unsigned> &seen)
{
    unsigned block = gfx11 ? muxsel >> 11 : muxsel >> 6 & 0xf, repeats = seen[muxsel]++;
    /* RADV reads each further module of GL2C through the wires of the first, so its words come twice. */
    if (block == 8)
        return muxsel + 4 * repeats;
    /* On GFX12 it gives GCEA_SE the number of GCEA_CPWD, which has one instance and comes first. PAL has 19. */
    if (gfx12 && block == 11 && (repeats || (muxsel >> 5 & 0x1f)))
        return muxsel + (8 << 11);
    return muxsel;
}

/* RADV puts a WGP's number where the number of its first CU belongs. */
static uint16_t mend_engine_muxsel(uint16_t muxsel)
{
    return muxsel >> 11 == 17 ? muxsel + (muxsel & 0x3e0) : muxsel;
}

/* For TA, TD and TCP, RADV gives GRBM a CU's number, where it takes a WGP, a CU in that, and the side of the SPI. */
static uint32_t mend_cu_index(uint32_t grbm_index, const std::string &chip)
{
    const uint32_t navi10[] = {0, 1, 4, 5, 8, 9, 32, 33, 36, 37}, others[] = {0, 1, 4, 5, 8, 9, 12, 13, 16, 17};
    return (grbm_index & ~0xffu) | (chip == "navi10" ? navi10 : others)[grbm_index & 0xff];
}

/* RADV takes four WGPs an array for granted, and Phoenix has three. Without the fourth, the lines pack differently, so
 * this keeps only the order of an engine's even and of its odd words, and drops the sizes. */
static std::vector<Write> without_fourth_wgp(const std::vector<Write> &writes)
{
    std::vector<Write> kept, halves[2];
    for (const auto &[grbm_index, reg, value, form] : writes) {
        for (uint32_t word : {value & 0xffff, value >> 16})
            if (reg == 0x3722c && word && (word & 0xfbe0) != (17 << 11 | 6 << 5))
                halves[word % 2].emplace_back(grbm_index, reg, word, form);
        if (reg != 0x3722c && reg != 0x37228 && reg != 0x3721c &&
            !(reg >> 6 == 0x36700 >> 6 && (grbm_index & 0xff) == 12))
            kept.emplace_back(grbm_index, reg, value, form);
    }
    for (const std::vector<Write> &half : halves)
        kept.insert(kept.end(), half.begin(), half.end());
    return kept;
}

/* RADV's writes, but for each difference that docs/counters.md lists. */
static std::vector<Write> mended(std::vector<Write> writes, const std::string &chip)
{
    bool gfx11 = gpu_chip_by_name(chip.c_str()) && gpu_chip_by_name(chip.c_str())->generation >= GPU_GFX11;
    std::map<uint16_t, unsigned> seen;
    for (auto &[grbm_index, reg, value, form] : writes) {
        if (reg == (gfx11 ? 0x37224 : 0x37228) && form == "write-data") {
            uint32_t low = mend_global_muxsel(value, gfx11, chip == "gfx1201", seen);
            value = low | uint32_t{mend_global_muxsel(value >> 16, gfx11, chip == "gfx1201", seen)} << 16;
        }
        if (gfx11 && reg == 0x3722c)
            value = mend_engine_muxsel(value) | uint32_t{mend_engine_muxsel(value >> 16)} << 16;
        if (reg >= 0x36b00 && reg < 0x36e00)
            grbm_index = mend_cu_index(grbm_index, chip);
        /* Engine 1 is harvested. RADV programs engines 0 to 2 all the same; PAL and we program 0, 2 and 3. */
        if (chip == "navi21" && (grbm_index & 0xff0000))
            grbm_index += 0x10000;
        if (chip == "navi21" && reg == 0x3727c)
            value = (value & 0xff) | (value & 0xffff00) << 8;
    }
    return writes;
}

static void expect_same_writes(const std::string &effects, const Words &start, const Words &stop,
                               const std::string &chip)
{
    std::vector<Write> ours = counter_writes(job_with(effects, "event 33"), true);
    std::vector<Write> theirs = mended(counter_writes(start, true), chip);
    if (chip == "phoenix") {
        EXPECT_LT(ours.size(), theirs.size());
        ours = without_fourth_wgp(ours);
        theirs = without_fourth_wgp(theirs);
    }
    ASSERT_GE(theirs.size(), 100u);
    ASSERT_EQ(ours.size(), theirs.size());
    for (size_t i = 0; i < ours.size(); i++)
        ASSERT_EQ(ours[i], theirs[i]) << "write " << i;
    ours = counter_writes(job_with(effects, "event 34"), false);
    EXPECT_GE(ours.size(), 4u);
    EXPECT_EQ(ours, counter_writes(stop, false));
}

using RecordedCounters = OnEachMachine<LayerTest>;
INSTANTIATE_TEST_SUITE_P(Each, RecordedCounters,
                         testing::ValuesIn(machines("26.1", {"strix1", "gfx1201"},
                                                    machines("22.3", {"navi10", "navi21", "navi31"}))),
                         machine_name);

TEST_P(RecordedCounters, AreProgrammedAsRadvDoes)
{
    SKIP_WITHOUT_REFERENCE();
    auto recorded = [&](const std::string &name) {
        Words lines = lines_of(read_file(REFERENCE_DIR "/radv/" + machine.chip + "/" + name));
        for (std::string &line : lines)
            line = line.substr(0, line.find("  #"));
        return lines;
    };
    capture(DRAWS, {"FRAMES=4"});
    expect_same_writes(effects(), recorded("start.txt"), recorded("stop.txt"), machine.chip);
}

/* Each derived counter with its unit, then each of its parts, by title. */
static std::map<std::string, std::vector<double>> series_of(const rgp_counters &counters)
{
    std::map<std::string, std::vector<double>> found;
    auto add = [&](const std::string &prefix, const rgp_series &series) {
        std::string title = prefix + std::string(series.name, series.name_bytes);
        for (uint32_t sample = 0; sample < counters.derived_samples.count; sample++)
            found[title].push_back(rgp_series_value(&series, sample));
        found[title].push_back(series.unit);
        return title;
    };
    for (const rgp_series &series : items_of(counters.derived)) {
        std::string title = add("", series);
        for (uint32_t part = 0; part < series.part_count; part++)
            add(title + "/" + std::to_string(part), *rgp_series_part(&counters, &series, part));
    }
    return found;
}

/* Where RADV's programming reads other signals than its formulas mean. ring_test.cpp holds ours to the signals. */
static bool radv_misreads(const std::string &title, const std::string &chip)
{
    const gpu_chip *listed = gpu_chip_by_name(chip.c_str());
    std::string misread = "Fetch|Write size";
    /* Raphael has only the one WGP. */
    misread += chip != "raphael" ? "|L0|Ray|Memory unit" : "";
    misread += chip == "navi21" || (listed && listed->generation >= GPU_GFX11) ? "|Instruction|Scalar|LDS" : "";
    misread += chip == "navi21" ? "|L1" : chip == "gfx1201" ? "|PCIe|WriteUnit" : "";
    return std::regex_search(title, std::regex("^(" + misread + ")")) && title.find("Gpu Busy") == std::string::npos;
}

using LiveCounters = OnEachMachine<LayerTest>;
INSTANTIATE_TEST_SUITE_P(Each, LiveCounters,
                         testing::ValuesIn(machines("26.1", {"navi10", "navi21", "vangogh", "raphael", "rembrandt",
                                                             "navi31", "navi33", "phoenix", "strix1", "gfx1201"})),
                         machine_name);

TEST_P(LiveCounters, AreProgrammedAsRadvDoesAndHoldItsValues)
{
    RgpCapture radv(trace_with_radv(DRAWS).out);
    Words start = job_with(effects(), "event 33"), stop = job_with(effects(), "event 34");
    capture(DRAWS, {"FRAMES=4"});
    expect_same_writes(effects(), start, stop, machine.chip);

    RgpCapture own(rgp_bytes());
    ASSERT_TRUE(radv.sound && own.sound) << radv.fault.reason << own.fault.reason;
    EXPECT_EQ(own.file.counters.derived_samples.count, 64u);
    EXPECT_EQ(own.file.counters.derived_samples.interval_clocks, radv.file.counters.derived_samples.interval_clocks);
    EXPECT_EQ(own.file.counters.parts.count, radv.file.counters.parts.count);
    EXPECT_EQ(own.file.counters.raw_samples.timestamps, nullptr);
    auto ours = series_of(own.file.counters), theirs = series_of(radv.file.counters);
    ASSERT_EQ(ours.size(), theirs.size());
    for (const auto &[title, values] : theirs)
        EXPECT_EQ(ours[title] != values, radv_misreads(title, machine.chip)) << title;
}

/* The evidence for the wires of GL2C, in captures of a real RX 7900 XTX. */
TEST(RadvOnHardware, CountsL2RequestsAndMissesAsFetches)
{
    SKIP_WITHOUT_REFERENCE();
    RgpCapture radv(read_file(REFERENCE_DIR "/traces/radv_gfx1100_four_wave/capture.rgp"));
    auto series = series_of(radv.file.counters);
    ASSERT_EQ(radv.file.counters.derived_samples.count, 122u);
    for (size_t i = 0; i < 122; i++) {
        double rest = series["Fetch size"][i] - 96 * series["L2 cache hit/0Requests"][i] -
                      128 * series["L2 cache hit/2Misses"][i];
        /* The rest is the reads of 32 and 64 bytes, which are also all that its Write size counts. */
        EXPECT_GE(rest, series["Write size"][i]);
        EXPECT_LE(rest, 2 * series["Write size"][i]);
    }
}

class CounterCapture : public LayerTest
{
  protected:
    /* The values of `sqtt dump counters`, by name. */
    std::map<std::string, std::vector<double>> dumped(const std::string &file) const
    {
        Outcome outcome = scratch.run({SQTT, "dump", "counters", file}, sanitizer_environment());
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        std::map<std::string, std::vector<double>> found;
        for (const std::string &line : lines_of(outcome.out.substr(outcome.out.find('\n') + 1)))
            found[line.substr(0, line.find(','))].push_back(std::stod(line.substr(line.rfind(',') + 1)));
        return found;
    }

    gpu_info whole_chip() const
    {
        gpu_info info;
        gpu_info_init_nominal(&info, gpu_chip_by_name(machine.chip.c_str()));
        return info;
    }
};

TEST_F(CounterCapture, NamedEventsReachTheDumpWithEachInstance)
{
    machine.chip = "navi31";
    capture(DRAWS, {"FRAMES=4", "COUNTERS= Fetch_Size, sq_wave_cycles", "COUNTER_INTERVAL=8192"});
    expect_valid_summary();
    EXPECT_EQ(summary("/status"), "complete");
    EXPECT_EQ(summary("/trace/counters/samples"), "32");
    EXPECT_EQ(summary("/trace/counters/events/4"), "SQ_WAVE_CYCLES");

    auto values = dumped("capture.rgp");
    EXPECT_THAT(values, SizeIs(2 + 48));
    EXPECT_EQ(values["fetch_size"].at(31), fetched_bytes(whole_chip(), 31, 8192));
    EXPECT_EQ(values["SQ_WAVE_CYCLES"].at(7), total_signal(whole_chip(), "SQ_WAVE_CYCLES", 7, 8192));
    EXPECT_EQ(values["SQ_WAVE_CYCLES[47]"].at(7), signal_value({SIGNAL_SQ_WGP, 5, 1, 3, 24}, 7, 8192));
    std::string info = scratch.run({SQTT, "info", "capture.rgp"}, sanitizer_environment()).out;
    EXPECT_THAT(info, HasSubstr("fetch_size"));
    EXPECT_THAT(info, HasSubstr("SQ_WAVE_CYCLES"));
}

TEST_F(CounterCapture, NoneLeavesTheCountersAlone)
{
    capture(DRAWS, {"FRAMES=4", "COUNTERS=none"});
    EXPECT_EQ(summary("/status"), "complete");
    EXPECT_EQ(summary("/trace/counters"), "");
    EXPECT_THAT(effects(), Not(HasSubstr("reg 36020")));
}

TEST_F(CounterCapture, AWrappedRingIsReported)
{
    capture(DRAWS, {"FRAMES=4", "COUNTER_BUFFER_MIB=1", "COUNTER_INTERVAL=32"});
    EXPECT_EQ(summary("/status"), "truncated");
    EXPECT_EQ(summary("/trace/counters/lost_earliest"), "true");
    EXPECT_THAT(summary("/remedy"), HasSubstr("COUNTER_INTERVAL"));
    EXPECT_THAT(scratch.run({SQTT, "info", "capture.rgp"}, sanitizer_environment()).out, HasSubstr("wrapped"));
}

TEST_F(CounterCapture, AWrappedRingThatNobodyAskedForIsANote)
{
    capture(DRAWS, {"FRAMES=1"}, {"SQTT_SIM_COUNTER_CLOCKS=200000000"});
    EXPECT_EQ(summary("/status"), "complete");
    EXPECT_EQ(summary("/trace/counters/lost_earliest"), "true");
    EXPECT_THAT(scratch.run({SQTT, "info", "capture.rgp"}, sanitizer_environment()).out,
                HasSubstr("only their latest"));
}

TEST_F(CounterCapture, ALongRangeGetsALargerRing)
{
    capture(DRAWS + Words{"--frames", "82"}, {"FRAMES=80-4000000"});
    EXPECT_GT(std::stoi(summary("/trace/counters/buffer_mib")), 32);
}

TEST_F(CounterCapture, ASetThatDoesNotFitIsRefusedBeforeTheGpuIsTouched)
{
    capture(DRAWS, {"FRAMES=4", "COUNTERS=default,GL2C_HIT"});
    EXPECT_EQ(summary("/status"), "timing-only");
    EXPECT_THAT(summary("/reason"), HasSubstr("the GL2C block of NAVI21"));
    EXPECT_EQ(count_lines(effects(), "reg 36020") + count_lines(effects(), "pstate") + count_lines(effects(), "vmid"),
              0u);
}

TEST_F(CounterCapture, CountersThatWereAskedForAreNotLostToTheAttFormat)
{
    capture(DRAWS, {"FRAMES=4", "FORMAT=att", "COUNTERS=cache"});
    EXPECT_THAT(summary("/remedy"), HasSubstr("FORMAT to rgp,att"));
    capture(DRAWS, {"FRAMES=4", "FORMAT=att", "OUTPUT_NAME=plain"});
    EXPECT_EQ(summary("/status", "plain"), "complete");
    EXPECT_THAT(effects(), Not(HasSubstr("reg 36020")));
}

TEST_F(CounterCapture, BadSettingsAreNamedAtTheStart)
{
    Outcome outcome = capture(DRAWS, {"FRAMES=4", "COUNTERS=cache,TCP_RQ", "COUNTER_INTERVAL=31"});
    EXPECT_THAT(messages(outcome), Contains(HasSubstr("\"TCP_RQ\" (nearest: TCP_REQ); using none")));
    EXPECT_THAT(messages(outcome), Contains(HasSubstr("from 32 to 65535")));
    EXPECT_EQ(summary("/trace/counters"), "");

    for (const Words &bad : {Words{"--counters", "TCP_RQ", "nearest: TCP_REQ"},
                             Words{"--counter-interval", "65536", "from 32 to 65535"}}) {
        Outcome run = scratch.run({SQTT, "run", bad[0], bad[1], "--", "true"}, sanitizer_environment());
        EXPECT_EQ(run.status, 2);
        EXPECT_THAT(run.err, HasSubstr(bad[2]));
    }
}

using ComputeCounters = OnEachMachine<LayerTest>;
INSTANTIATE_TEST_SUITE_P(Each, ComputeCounters,
                         testing::ValuesIn(machines("26.1", {"gfx1201"}, machines("22.3", {"vega10", "navi21"}))),
                         machine_name);

/* Each queue has its own switch, and GFX12's preambles clear it. */
TEST_P(ComputeCounters, AreOnAtEachDispatchOfEachQueue)
{
    capture(DRAWS + Words{"--async-compute"}, {"FRAMES=4", "COUNTERS=waves"});
    std::map<std::string, std::string> enables;
    std::set<std::string> dispatching;
    std::string ring;
    bool tracing = false;
    for (const std::string &line : lines_of(effects())) {
        ring = line.rfind("job ", 0) == 0 ? line.substr(0, line.find(" ctx")) : ring;
        tracing = line == "event 33" || (tracing && line != "event 34");
        if (line.rfind("reg 0b82c", 0) == 0)
            enables[ring] = line;
        if (!tracing || line.rfind("dispatch", 0) != 0)
            continue;
        dispatching.insert(ring);
        EXPECT_THAT(enables[ring], StartsWith("reg 0b82c 00000001")) << ring;
    }
    EXPECT_THAT(dispatching, SizeIs(2));
}

using RawChunk = OnEachMachine<CounterCapture>;
INSTANTIATE_TEST_SUITE_P(Each, RawChunk, testing::ValuesIn(machines("25.0", {"navi33"}, machines("22.3", {"vangogh"}))),
                         machine_name);

TEST_P(RawChunk, OfAnOlderRadvIsDumpedByName)
{
    std::ofstream(scratch.path("radv.rgp")) << trace_with_radv(DRAWS, {"RADV_THREAD_TRACE_CACHE_COUNTERS=1"}).out;
    auto values = dumped("radv.rgp");
    EXPECT_EQ(values["GL2C_REQ[0]"].at(63), signal_value({0x26, 0, 0, 0, 3}, 63, 4096));
    EXPECT_THAT(values["SQC_ICACHE_HITS"], SizeIs(64));
}

TEST_F(CounterCapture, ARealCaptureIsDumpedWithItsParts)
{
    SKIP_WITHOUT_REFERENCE();
    auto values = dumped(REFERENCE_DIR "/traces/radv_gfx1100_four_wave/capture.rgp");
    EXPECT_THAT(values, SizeIs(14 + 19));
    EXPECT_EQ(std::accumulate(values["l2_cache_requests"].begin(), values["l2_cache_requests"].end(), 0.0), 2220);
}

/* The evidence for the numbering of WGPs and CUs. Each wave of these captures has one scalar load. */
TEST_F(CounterCapture, RadvOnHardwareCountsOnlyTheFirstTwoWgpsOfEachArray)
{
    SKIP_WITHOUT_REFERENCE();
    for (std::string name : {"branch_cost", "cmp_chain", "exp_chain", "four_wave", "single_wave"}) {
        std::string file = REFERENCE_DIR "/traces/radv_gfx1100_" + name + "/capture.rgp";
        Outcome waves = scratch.run({SQTT, "dump", "waves", file}, sanitizer_environment());
        Words rows = lines_of(waves.out);
        auto in_first_two = std::count_if(rows.begin(), rows.end(), [](const std::string &row) {
            return std::regex_search(row, std::regex("^\\d+,[0189],"));
        });
        auto values = dumped(file);
        auto total = [&](const char *part) { return std::accumulate(values[part].begin(), values[part].end(), 0.0); };
        EXPECT_GT(rows.size(), 1.8 * in_first_two);
        EXPECT_EQ(total("scalar_cache_requests"), 2 * in_first_two) << name;
        EXPECT_EQ(total("l0_cache_requests"), (name == "single_wave" ? 2 : 4) * in_first_two) << name;
        EXPECT_THAT(scratch.run({SQTT, "info", file}, sanitizer_environment()).out, HasSubstr("half of the CUs"));
    }
}

TEST(CounterCatalogue, ListsEachEventWithItsNumberAndSource)
{
    Scratch scratch;
    auto listing = [&](const std::string &chip) {
        return scratch.run({SQTT, "counters", "--chip", chip}, sanitizer_environment());
    };
    auto line_of = [&](const std::string &chip, const std::string &name) {
        for (const std::string &line : lines_of(listing(chip).out))
            if (line.rfind("  " + name + " ", 0) == 0)
                return std::regex_replace(line, std::regex(" +"), " ");
        return std::string();
    };
    EXPECT_EQ(line_of("Navi21", "GL2C_MISS"),
              " GL2C_MISS 0x02b PAL c5e8000 requests that missed the L2 cache (in cache)");
    EXPECT_THAT(line_of("gfx1201", "GL2C_MISS"), HasSubstr("0x02a"));
    EXPECT_THAT(line_of("navi31", "GCEA_SARB_IO_SIZED_REQUESTS"), HasSubstr("0x039 Mesa"));
    EXPECT_EQ(line_of("vega10", "SQ_WAVE_CYCLES"), " SQ_WAVE_CYCLES 0x02e Linux 6.12");
    EXPECT_EQ(listing("navi2l").status, 2);
    EXPECT_THAT(listing("navi2l").err, HasSubstr("nearest: NAVI21"));
}
