/* Each trace control, by its effect on what `sqtt` decodes and by its refusal. */
#include "tests/capture/layer_test.h"

#include <map>
#include <set>

using testing::AllOf;
using testing::ElementsAreArray;
using testing::Not;
using Row = std::map<std::string, std::string>;

/* 400 waves on each engine, which reach nearly every SIMD. */
static const Words MANY_WAVES = COMPUTE + Words{"--submits", "101"};
static const std::string ALL_SUBMITS = "SUBMITS=2-101";

static std::vector<token> tokens_in(const std::string &stream, gpu_generation generation, uint64_t kinds)
{
    token_reader reader;
    token_reader_init(&reader, generation, stream.data(), stream.size());
    reader.wanted_kinds = kinds;
    std::vector<token> found;
    for (token next; token_reader_next(&reader, &next);)
        found.push_back(next);
    return found;
}

static std::vector<token> tokens_in(const RgpCapture &rgp, size_t engine, token_kind kind)
{
    const rgp_stream stream = items_of(rgp.file.streams).at(engine);
    return tokens_in({(const char *)stream.tokens, stream.size_bytes}, rgp.file.generation, TOKEN_KIND_BIT(kind));
}

class Controls : public LayerTest
{
  protected:
    Outcome sqtt(const Words &arguments) const
    {
        return scratch.run(Words{BIN_DIR "/sqtt"} + arguments);
    }

    std::vector<Row> dump(const Words &arguments) const
    {
        Outcome outcome = sqtt(Words{"dump"} + arguments);
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        Words lines = lines_of(outcome.out);
        std::vector<Row> rows(std::max<size_t>(lines.size(), 1) - 1);
        for (size_t i = 0; i < rows.size(); i++) {
            std::istringstream names(lines[0]), cells(lines[i + 1]);
            for (std::string name; std::getline(names, name, ',');)
                std::getline(cells, rows[i][name], ',');
        }
        return rows;
    }

    /* The values that these columns take, among all waves or those with instructions. */
    std::set<std::string> places(const Words &columns, bool detailed, const std::string &file = "capture.rgp") const
    {
        std::set<std::string> found;
        for (const Row &wave : dump({"waves", file})) {
            std::string place;
            for (const std::string &column : columns)
                place += (place.empty() ? "" : " ") + wave.at(column);
            if (!detailed || atoi(wave.at("instructions").c_str()))
                found.insert(place);
        }
        return found;
    }

    void expect_refusal(const std::string &chip, const Words &settings, const std::string &reason,
                        const std::string &remedy)
    {
        machine.chip = chip;
        Outcome outcome = capture(COMPUTE, Words{"SUBMITS=2"} + settings);
        EXPECT_THAT(messages(outcome),
                    ElementsAre(AllOf(HasSubstr("timing-only"), HasSubstr(reason), HasSubstr(remedy))));
        EXPECT_EQ(count_lines(effects(), "pstate"), 0u);
        EXPECT_EQ(count_lines(effects(), "event 33"), 0u);
    }
};

using ControlsOnEach = OnEachMachine<Controls>;
INSTANTIATE_TEST_SUITE_P(Each, ControlsOnEach,
                         testing::ValuesIn(machines("25.0", {"vega10", "navi10", "navi21", "navi31", "gfx1201"})),
                         machine_name);

TEST_P(ControlsOnEach, OnlyTheChosenEnginesUnitAndSimdAreTraced)
{
    std::string engine = machine.chip == "navi10" ? "1" : "2";
    capture(MANY_WAVES, {ALL_SUBMITS, "SHADER_ENGINES= " + engine + ",\r", "CU=2", "SIMD=3"});
    EXPECT_EQ(summary("/status"), "complete");
    EXPECT_THAT(places({"se"}, false), ElementsAre(engine));
    EXPECT_THAT(places({"cu", "simd"}, false), SizeIs(testing::Gt(12)));
    EXPECT_THAT(places({"cu", "simd"}, true), ElementsAre("2 3"));
    EXPECT_EQ(summary("/trace/engines/0/detailed_unit"), "2");
    EXPECT_EQ(summary("/trace/engines/0/detailed_simds"), "[ 3 ]");
    expect_valid_summary();
    RgpCapture rgp(rgp_bytes());
    ASSERT_EQ(rgp.file.streams.count, 1u);
    EXPECT_THAT(rgp.markers(MARKER_EVENT), SizeIs(100));
}

TEST_P(ControlsOnEach, DetailWavesKeepsTheWavesAndDropsTheInstructions)
{
    capture(MANY_WAVES, {ALL_SUBMITS});
    capture(MANY_WAVES, {ALL_SUBMITS, "DETAIL=waves"});
    EXPECT_THAT(places({"cu"}, true), ElementsAre(summary("/trace/engines/0/detailed_unit")));
    EXPECT_THAT(places({"cu"}, true, "capture_2.rgp"), IsEmpty());
    EXPECT_EQ(dump({"waves", "capture.rgp"}).size(), dump({"waves", "capture_2.rgp"}).size());
}

TEST_P(ControlsOnEach, TokensThatTheHardwareDropsTruncateTheCapture)
{
    std::string engine = machine.chip == "navi10" ? "1" : "2";
    EXPECT_THAT(messages(capture(COMPUTE, {"SUBMITS=2"}, {"SQTT_SIM_DROPS_TOKENS=" + engine})),
                ElementsAre(AllOf(HasSubstr("truncated"), HasSubstr("engine " + engine + " dropped tokens"))));
    EXPECT_EQ(summary("/status"), "truncated");
}

TEST_F(Controls, Gfx9TakesSeveralSimds)
{
    machine.chip = "vega10";
    capture(MANY_WAVES, {ALL_SUBMITS, "SHADER_ENGINES=0-1,3", "CU=5", "SIMD=1,3"});
    EXPECT_THAT(places({"se"}, false), ElementsAre("0", "1", "3"));
    EXPECT_THAT(places({"cu", "simd"}, true), ElementsAre("5 1", "5 3"));
}

TEST_F(Controls, WhatTheChipLacksIsRefusedBeforeTheGpuIsTouched)
{
    expect_refusal("navi21", {"SHADER_ENGINES=0-1,4"}, "no shader engine 1,4", "any of 0,2-3");
    expect_refusal("navi21", {"CU=5"}, "no WGP 5", "one of 0-4");
    expect_refusal("renoir", {"CU=0"}, "no CU 0", "one of 1-7");
    expect_refusal("navi21", {"SIMD=0,1"}, "GFX10.3 traces the instructions of one SIMD", "SIMD to one number");
    expect_refusal("navi21", {"STREAM=1"}, "STREAM needs GFX9 or GFX12, and NAVI21 is GFX10.3", "BUFFER_MIB");
    expect_refusal("navi31", {"SHADER_ENGINES=0", "BUFFER_MIB=512"}, "at most 511 MiB", "BUFFER_MIB to 511 or less");
    expect_refusal("vega10", {"BUFFER_MIB=501"}, "together take at most 2000 MiB", "BUFFER_MIB to 500 or less");
}

TEST_F(Controls, WhatNoChipHasIsRefusedAtTheStart)
{
    for (const auto &[option, words] : std::map<std::string, std::string>{
             {"--shader-engines=32", "from 0 to 31"},
             {"--shader-engines=3-1", "from 0 to 31"},
             {"--shader-engines=,", "from 0 to 31"},
             {"--cu=16", "from 0 to 15"},
             {"--cu=1,2", "one number"},
             {"--cu=-1", "one number"},
             {"--simd=4", "from 0 to 3"},
             {"--buffer-mib=0", "from 1 to 2000"},
             {"--format=rgp,json", "rgp, att or rgp,att"},
         }) {
        Outcome outcome = sqtt({"run", option, "--", "true"});
        EXPECT_EQ(outcome.status, 2) << option;
        EXPECT_THAT(outcome.err, HasSubstr(words)) << option;
    }
}

TEST_F(Controls, Pm4ShowsEachDieOfGfx942)
{
    Outcome all = sqtt({"pm4", "--chip", "gfx942"});
    for (char die = '0'; die < '8'; die++)
        EXPECT_EQ(count_lines(all.out, std::string("packet 23  # PRED_EXEC: only die ") + die), 2 * 4u) << all.err;
    EXPECT_THAT(all.out, Not(HasSubstr("?")));
    Outcome one = sqtt({"pm4", "--chip", "gfx942", "--shader-engines", "13", "--stream", "1"});
    EXPECT_EQ(count_lines(one.out, "packet 23"), 3u);
    EXPECT_EQ(count_lines(one.out, "packet 23  # PRED_EXEC: only die 3"), 3u);
    EXPECT_EQ(sqtt({"pm4", "--chip", "gfx942", "--stream", "1", "--format", "att"}).status, 0);
    EXPECT_THAT(sqtt({"pm4", "--chip", "gfx942", "--ring", "graphics"}).err, HasSubstr("no graphics ring"));
}

class CounterTokens : public Controls
{
  protected:
    CounterTokens()
    {
        machine.chip = "vega10";
    }

    std::map<std::string, double> totals(const Words &file) const
    {
        std::map<std::string, double> sums;
        for (const Row &sample : dump(Words{"counters"} + file))
            sums[sample.at("counter")] += std::stod(sample.at("value"));
        return sums;
    }

    /* The simulator's signal, over nine dispatches. */
    static double signal(unsigned event, const std::vector<unsigned> &engines, unsigned first_cu, unsigned last_cu,
                         unsigned simds)
    {
        double sum = 0;
        for (unsigned engine : engines)
            for (unsigned cu = first_cu; cu <= last_cu; cu++)
                sum += 9 * (event + 2 * engine + cu) * simds;
        return sum;
    }
};

TEST_F(CounterTokens, EachEventReachesTheDumpUnderItsName)
{
    /* Numbers from the kernel's vega10_enum.h. The fifth goes into the second bank. */
    std::map<std::string, double> expected{
        {"SQ_CYCLES", 2}, {"SQ_BUSY_CYCLES", 3}, {"SQ_WAVES", 4}, {"SQ_BUSY_CU_CYCLES", 13}, {"SQ_INSTS_VALU", 26}};
    for (auto &[name, value] : expected)
        value = signal((unsigned)value, {0, 1, 2, 3}, 0, 15, 0xf);
    capture(COMPUTE, {"SUBMITS=2-10", "COUNTERS=sq_waves,SQ_INSTS_VALU,SQ_CYCLES,SQ_BUSY_CYCLES,SQ_BUSY_CU_CYCLES"});
    EXPECT_EQ(totals({"capture.rgp"}), expected);
    EXPECT_EQ(summary("/trace/counters/interval_clocks"), std::to_string(17 * 8 * 30));
}

TEST_F(CounterTokens, FollowTheMasksAndThePeriod)
{
    capture(COMPUTE, {"SUBMITS=2-10", "COUNTERS=SQ_WAVES", "SHADER_ENGINES=1,3", "CU=7", "SIMD=0,2",
                      "COUNTER_INTERVAL=700", "FORMAT=rgp,att"});
    EXPECT_THAT(totals({"capture.rgp"}), ElementsAre(testing::Pair("SQ_WAVES", signal(4, {1, 3}, 7, 7, 0x5))));
    /* Away from its summary, a stream has no names. */
    std::filesystem::rename(scratch.path("capture_se3.att"), scratch.path("alone.att"));
    EXPECT_THAT(totals({"alone.att", "--chip", "gfx900"}),
                ElementsAre(testing::Pair("SLOT0", signal(4, {3}, 7, 7, 0x5))));
    EXPECT_EQ(summary("/trace/counters/interval_clocks"), "680");
    std::vector<uint64_t> phases;
    for (const token &token : tokens_in(RgpCapture(rgp_bytes()), 0, TOKEN_COUNTERS))
        phases.push_back(token.time % 680);
    EXPECT_THAT(phases, AllOf(SizeIs(9), testing::Each(4 * 7)));
}

TEST_F(CounterTokens, AreOffByDefault)
{
    capture(COMPUTE, {"SUBMITS=2-10"});
    EXPECT_THAT(tokens_in(RgpCapture(rgp_bytes()), 0, TOKEN_COUNTERS), IsEmpty());
    EXPECT_THAT(totals({"capture.rgp"}), IsEmpty());
}

TEST_F(CounterTokens, AreRefusedPastTheirLimits)
{
    expect_refusal("vega10", {"COUNTERS=SQ_WAVES", "COUNTER_INTERVAL=4096"}, "every 4096 clocks", "from 68 to 2176");
    expect_refusal("vega10", {"COUNTERS=SQ_WAVES", "COUNTER_INTERVAL=64"}, "every 64 clocks", "from 68 to 2176");
    expect_refusal("vega10",
                   {"COUNTERS=SQ_WAVES,SQ_CYCLES,SQ_BUSY_CYCLES,SQ_BUSY_CU_CYCLES,SQ_INSTS_VALU,SQ_INSTS_SALU,"
                    "SQ_INSTS_LDS,SQ_INSTS_SMEM,SQ_INSTS"},
                   "SQ", "COUNTERS");
}

class Streaming : public OnEachMachine<Controls>
{
  protected:
    /* Of the simulator's token log, or of the capture in the same form. */
    Words logged(const std::string &engine) const
    {
        Words lines;
        for (const std::string &line : lines_of(read_file(scratch.path("tokens"))))
            if (line.find(" se=" + engine + " ") != std::string::npos)
                lines.push_back(line);
        return lines;
    }

    static Words decoded(const RgpCapture &rgp, size_t engine)
    {
        Words lines;
        for (const token &token : rgp.tokens(engine)) {
            std::ostringstream line;
            line << (token.kind == TOKEN_USERDATA     ? "userdata"
                     : token.kind == TOKEN_WAVE_START ? "start"
                                                      : "end")
                 << " se=" << engine << " time=" << token.time;
            if (token.kind == TOKEN_USERDATA)
                line << " word=" << std::hex << std::setfill('0') << std::setw(8) << token.word;
            else
                line << " cu=" << +token.cu << " simd=" << +token.simd << " slot=" << +token.slot;
            lines.push_back(line.str());
        }
        return lines;
    }
};
INSTANTIATE_TEST_SUITE_P(Each, Streaming, testing::ValuesIn(machines("25.0", {"vega10", "gfx1201"})), machine_name);

TEST_P(Streaming, TenTimesTheBufferLosesNoToken)
{
    /* All in one job, so that only a swap from another ring can be in time. */
    capture(DRAWS + Words{"--draws", "110"}, {"FRAMES=5", "STREAM=1", "BUFFER_MIB=1"},
            {"SQTT_SIM_BYTES_PER_DRAW=100000"});
    EXPECT_EQ(summary("/status"), "complete");
    expect_valid_summary();
    RgpCapture rgp(rgp_bytes());
    ASSERT_EQ(rgp.file.streams.count, 4u);
    size_t events = rgp.markers(MARKER_EVENT).size();
    for (size_t engine = 0; engine < 4; engine++) {
        EXPECT_GE(std::stoi(summary("/trace/engines/" + std::to_string(engine) + "/swaps")), 10);
        EXPECT_THAT(decoded(rgp, engine),
                    AllOf(SizeIs(testing::Gt(440)), ElementsAreArray(logged(std::to_string(engine)))));
        size_t fillers = 0;
        for (const token &write : tokens_in(rgp, engine, TOKEN_REGISTER))
            fillers += (write.bits >> 16 & 0xffff) == 0x28000 / 4;
        EXPECT_EQ(fillers, events * 100000 / 8);
    }
}

TEST_P(Streaming, WorksWhereverTheTraceEndsAndBackToBack)
{
    /* The captures end in their first, second and third buffer. */
    capture(COMPUTE, {"SUBMITS=2,3-4,5-7", "STREAM=1", "BUFFER_MIB=1", "SHADER_ENGINES=1", "OUTPUT_NAME={frame}"},
            {"SQTT_SIM_BYTES_PER_DRAW=800000"});
    for (const auto &[name, swaps] : std::map<std::string, size_t>{{"2", 0}, {"3", 1}, {"5", 2}}) {
        EXPECT_EQ(summary("/status", name), "complete");
        EXPECT_EQ(summary("/trace/engines/0/swaps", name), std::to_string(swaps));
        EXPECT_THAT(dump({"waves", name + ".rgp"}), SizeIs(4 * (swaps + 1)));
    }
}

TEST_P(Streaming, ALateSwapIsReportedAsLostData)
{
    /* One dispatch fills both buffers before any poll can run. */
    Outcome outcome =
        capture(COMPUTE, {"SUBMITS=2-5", "STREAM=1", "BUFFER_MIB=1"}, {"SQTT_SIM_BYTES_PER_DRAW=2200000"});
    EXPECT_THAT(messages(outcome),
                ElementsAre(AllOf(HasSubstr("truncated"), HasSubstr("engine 0 lost data after 1 MiB"),
                                  HasSubstr("came late"))));
    EXPECT_EQ(summary("/trace/engines/0/full"), "true");
    RgpCapture rgp(rgp_bytes());
    Words kept = decoded(rgp, 0), all = logged("0");
    ASSERT_THAT(kept, Not(IsEmpty()));
    all.resize(kept.size());
    EXPECT_EQ(kept, all);
}

class Att : public OnEachMachine<Controls>
{
  protected:
    /* The words that went to USERDATA_2 or _3. */
    static std::vector<uint32_t> words_on(unsigned userdata, const std::string &stream, gpu_generation generation)
    {
        std::vector<uint32_t> words;
        for (const token &next : tokens_in(stream, generation, TOKEN_KIND_BIT(TOKEN_USERDATA)))
            if ((next.bits >> 16 & 0xffff) == 0xc340 + userdata)
                words.push_back(next.bits >> 32);
        return words;
    }
};
INSTANTIATE_TEST_SUITE_P(Each, Att, testing::ValuesIn(machines("25.0", {"vega10", "navi21", "navi31", "gfx1201"})),
                         machine_name);

TEST_P(Att, DecodesToTheSameWavesAsTheRgpFile)
{
    capture(DRAWS + Words{"--draws", "200"}, {"FRAMES=5", "FORMAT=ATT, rgp", "SHADER_ENGINES=0,2"},
            {"SQTT_SIM_BYTES_PER_DRAW=2000"});
    expect_valid_summary();
    std::vector<Row> waves;
    for (std::string engine : {"0", "2"})
        for (Row wave : dump({"waves", "capture_se" + engine + ".att", "--chip", machine.chip})) {
            wave["se"] = engine;
            waves.push_back(wave);
        }
    EXPECT_THAT(waves, SizeIs(testing::Ge(800)));
    EXPECT_EQ(waves, dump({"waves", "capture.rgp"}));
}

TEST_P(Att, HasRocmsMarkersAndTheCodeObjects)
{
    capture(COMPUTE, {"SUBMITS=2-9", "FORMAT=rgp,att", "SHADER_ENGINES=2", "CU=3"});
    EXPECT_EQ(summary("/att_files"), R"([ "capture_se2.att", "capture_code_id1.elf" ])");
    RgpCapture rgp(rgp_bytes());
    std::string stream = read_file(scratch.path("capture_se2.att")),
                code = read_file(scratch.path("capture_code_id1.elf"));
    EXPECT_THAT(code, testing::StartsWith("\177ELF"));
    EXPECT_NE(rgp.bytes.find(code), std::string::npos);

    bool vega = machine.chip == "vega10";
    uint64_t base = rgp.file.loader_events.items[0].base_address;
    uint32_t size_bytes = rgp.file.code_objects.items[0].shaders.items[0].size_bytes;
    EXPECT_THAT(words_on(2, stream, rgp.file.generation),
                ElementsAre(0x434f5200, 524801, (vega ? 27000 : 100000) << 12 | 6, 0x204, (uint32_t)base, 0x304,
                            base >> 32, 0x104, size_bytes, 0x404, 0, 4, 1 << 2 | 2));
    std::vector<uint32_t> clocks = words_on(3, stream, rgp.file.generation);
    if (!vega) {
        EXPECT_THAT(clocks, IsEmpty());
        EXPECT_EQ(stream.substr(0, 8), std::string((const char *)rgp.file.streams.items[0].tokens, 8));
        return;
    }
    /* The reference traces begin 11 80 1f 00: all SIMDs of CU 1, engine 0. */
    EXPECT_EQ(stream.substr(0, 8), std::string("\x11\x80\x3f\x08\0\0\0\0", 8));
    ASSERT_THAT(clocks, SizeIs(8));
    std::vector<rgp_queue_event> work = queue_events(rgp, COMMAND_BUFFER_EVENT);
    EXPECT_EQ(clocks[0], 5u);
    EXPECT_LE((uint64_t)clocks[2] << 32 | clocks[1], work.front().gpu_ticks[0]);
    EXPECT_EQ(clocks[4], 5u);
    EXPECT_GE((uint64_t)clocks[6] << 32 | clocks[5], work.back().gpu_ticks[1]);
}

TEST_F(Controls, AttAloneWritesNoRgpFileAndOverwritesNothing)
{
    std::ofstream(scratch.path("capture_code_id1.elf")) << "mine";
    Outcome outcome = capture(COMPUTE, {"SUBMITS=2", "FORMAT=att"});
    EXPECT_THAT(messages(outcome), ElementsAre(testing::EndsWith("/capture_2_se0.att")));
    EXPECT_THAT(files_in(scratch.path(), ".att"),
                ElementsAre("capture_2_se0.att", "capture_2_se2.att", "capture_2_se3.att"));
    EXPECT_EQ(read_file(scratch.path("capture_code_id1.elf")), "mine");
    EXPECT_EQ(summary("/status", "capture_2"), "complete");
    EXPECT_THAT(rgp_files(), IsEmpty());

    capture(COMPUTE, {"SUBMITS=2", "FORMAT=att", "DETAIL=timing"});
    EXPECT_THAT(rgp_files(), ElementsAre("capture.rgp"));
}
