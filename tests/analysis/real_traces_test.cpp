/* `sqtt dump` and `sqtt info` on traces from real hardware. */
#include "tests/analysis/table.h"

using testing::ElementsAre;
using testing::HasSubstr;

class RealTraces : public testing::Test
{
  protected:
    void SetUp() override
    {
        SKIP_WITHOUT_REFERENCE();
    }

    Words folders(const std::string &prefix) const
    {
        Words found;
        for (const auto &entry : std::filesystem::directory_iterator(traces))
            if (entry.path().filename().string().rfind(prefix, 0) == 0)
                found.push_back(entry.path().string() + "/");
        EXPECT_FALSE(found.empty());
        return found;
    }

    static Words chip_of(const std::string &folder)
    {
        size_t begin = folder.rfind("gfx");
        return {"--chip", folder.substr(begin, folder.find_first_of("_/", begin) - begin)};
    }

    static void add_expected(WavePairs &pairs, const std::string &path, const std::string &engine)
    {
        json_object *root = json_object_from_file(path.c_str()), *events = json_object_object_get(root, "wave_events");
        for (size_t i = 0; i < json_object_array_length(events); i++) {
            auto field = [&](size_t index) -> std::string {
                return json_object_get_string(json_object_array_get_idx(json_object_array_get_idx(events, i), index));
            };
            pairs.add(engine + " " + field(1) + " " + field(2) + " " + field(3), field(0), field(4) == "1");
        }
        json_object_put(root);
    }

    Scratch scratch;
    const std::string traces = REFERENCE_DIR "/traces/";
};

TEST_F(RealTraces, WavesOfRawStreamsAreTinygrads)
{
    for (const std::string &folder : folders("tinygrad_")) {
        for (const std::string &name : files_in(folder, ".sqtt")) {
            SCOPED_TRACE(folder + name);
            WavePairs expected;
            add_expected(expected, folder + name.substr(0, name.rfind('.')) + ".expected.json", "0");
            expected.expect_as_in(dump(scratch, Words{"waves", folder + name} + chip_of(folder)));
        }
    }
}

TEST_F(RealTraces, RadvsDispatchHasEveryWaveAndLiesWithinItsTimestamps)
{
    for (const std::string &folder : folders("radv_")) {
        SCOPED_TRACE(folder);
        WavePairs expected;
        for (const std::string &name : files_in(folder, ".json"))
            add_expected(expected, folder + name, name.substr(2, 1));
        const std::string file = folder + "capture.rgp";
        expected.expect_as_in(dump(scratch, {"waves", file}));

        std::vector<Row> events = dump(scratch, {"events", file}), queue = dump(scratch, {"queue", file});
        ASSERT_THAT(pick(events, {"name", "waves"}), ElementsAre("Dispatch " + std::to_string(expected.waves.size())));
        EXPECT_EQ(pick(dump(scratch, {"pipelines", file}), {"pipeline", "waves", "busy_ns"}),
                  pick(events, {"pipeline", "waves", "duration_ns"}));
        /* The two come from different counters, which agree to about a microsecond. */
        EXPECT_GT(sum_of(events, "begin_ns"), sum_of(queue, "begin_ns"));
        EXPECT_NEAR(sum_of(events, "begin_ns") + sum_of(events, "duration_ns"),
                    sum_of(queue, "begin_ns") + sum_of(queue, "duration_ns"), 1000);
        EXPECT_EQ(sum_of(dump(scratch, {"instructions", file}), "hits"),
                  sum_of(dump(scratch, {"waves", file}), "instructions"));
    }
}

TEST_F(RealTraces, Gfx950WavesAndInstructionsAreThePublishedOnes)
{
    const std::string folder = traces + "rocm_gfx950/";
    Words options = chip_of(folder);
    for (const std::string &name : files_in(folder, ".elf"))
        options = options + Words{"--code", folder + name};
    for (const std::string &name : files_in(folder, ".sqtt")) {
        SCOPED_TRACE(name);
        const std::string stem = folder + name.substr(0, name.find('_'));
        std::vector<Row> waves = dump(scratch, Words{"waves", folder + name} + chip_of(folder));
        waves.erase(std::remove_if(waves.begin(), waves.end(), [](Row &row) { return row["instructions"] == "0"; }),
                    waves.end());
        EXPECT_EQ(sorted(pick(waves, {"cu", "simd", "slot", "begin", "end", "instructions"})),
                  sorted(pick(rows_of(read_file(stem + ".waves.tsv"), '\t'),
                              {"cu", "simd", "slot", "begin", "end", "insts"})));

        std::string table = read_file(stem + ".instructions.csv");
        table.erase(std::remove(table.begin(), table.end(), '\r'), table.end());
        std::vector<Row> published = rows_of(table),
                         ours = dump(scratch, Words{"instructions", folder + name} + options);
        EXPECT_EQ("; " + ours.at(0)["pipeline_name"], published.at(0)["Instruction"]);
        published.erase(published.begin());
        EXPECT_EQ(pick(ours, {"code_object", "address", "instruction", "hits", "latency", "stall", "idle"}),
                  pick(published, {"CodeObj", "Vaddr", "Instruction", "Hitcount", "Latency", "Stall", "Idle"}));
    }
}

/* No table is published for these. But a wave that was followed wrongly does not arrive at the end of its kernel. */
TEST_F(RealTraces, EveryRdnaWaveIsFollowedToItsEnd)
{
    size_t followed = 0;
    for (const std::string &folder : folders("tinygrad_")) {
        const std::string meta = read_file(folder + "meta.json");
        for (size_t i = 0; i < files_in(folder, ".sqtt").size(); i++) {
            const std::string entry = "/streams/" + std::to_string(i);
            const std::string file = json_at(meta, entry + "/file"), program = json_at(meta, entry + "/program");
            Words stream = Words{folder + file} + chip_of(folder);
            SCOPED_TRACE(stream[0]);
            Words counts = pick(dump(scratch, Words{"waves"} + stream), {"instructions"});
            size_t detailed = counts.size() - std::count(counts.begin(), counts.end(), "0");
            if (!detailed)
                continue;
            std::vector<Row> rows = dump(scratch, Words{"instructions", "--code", folder + program} + stream);
            EXPECT_THAT(pick(rows, {"instruction", "hits"}), testing::Contains("s_endpgm " + std::to_string(detailed)));
            followed += detailed;
        }
    }
    EXPECT_GT(followed, 0u);
}

TEST_F(RealTraces, AStreamWithoutMarkersHasItsDispatchAndKernel)
{
    const std::string folder = traces + "rocm_gfx950/";
    std::filesystem::copy(folder + "code_id2.elf", scratch.path("kernels"));
    Outcome info = scratch.run(
        SQTT + Words{"info", "--json", folder + "d6_se0.sqtt", "--chip", " GFX950:xnack- ", "--code", "kernels"});
    EXPECT_EQ(json_at(info.out, "/pipelines/0/name"), "__amd_rocclr_fillBufferAligned");
    EXPECT_EQ(json_at(info.out, "/costliest_events/0/waves"), json_at(info.out, "/trace/waves"));

    /* ROCm's readings of the 100 MHz counter show an MI355X's shader clock, which is 2.4 GHz at most. */
    Row event = dump(scratch, {"events", folder + "d5_se0.sqtt", "--chip", "gfx950"}).at(0);
    EXPECT_NEAR((std::stod(event["end"]) - std::stod(event["begin"])) / std::stod(event["duration_ns"]), 2.2, 0.2);
}

TEST_F(RealTraces, RadvsFrameIsOneFrame)
{
    EXPECT_THAT(pick(dump(scratch, {"queue", REFERENCE_DIR "/radv/navi31/capture.rgp"}), {"frame"}),
                testing::Each("2"));
}

TEST_F(RealTraces, TheWrongChipOrCodeIsNamed)
{
    const std::string folder = traces + "tinygrad_gfx1151_gemm/", stream = folder + "run2_se0.sqtt";
    const std::tuple<Words, int, const char *> cases[] = {
        {{}, 1, "name its chip"},
        {{"--chip", "gfx803"}, 1, "\"gfx803\" cannot be read"},
        {{"--chip", "gfx1201"}, 1, "offset 0: it is from a GFX11 chip"},
        {{"--chip", "gfx1151"}, 1, "--code"},
        {{"--chip", "gfx1151", "--code", "absent.elf"}, 1, "absent.elf: No such file"},
        {{"--chip", "gfx1151", "--code", folder + "meta.json"},
         1,
         "meta.json: ELF header at offset 0: not an AMDGPU code object"},
        {{"--chip", "gfx1151", "--code", folder + "code0.elf"}, 0, "5556 of 5556 traced instructions fit no code"},
    };
    for (const auto &[options, status, words] : cases) {
        Outcome outcome = scratch.run(SQTT + Words{"dump", "instructions", stream} + options);
        EXPECT_EQ(outcome.status, status) << words;
        EXPECT_THAT(outcome.err, HasSubstr(words));
    }
}
