/* What a capture holds, on each driver version and generation. */
#include "tests/capture/told_markers.h"

#include <set>

using Content = OnEachMachine<LayerTest>;
INSTANTIATE_TEST_SUITE_P(Each, Content,
                         testing::ValuesIn(machines("26.1", ONE_CHIP_OF_EACH_GENERATION,
                                                    machines("25.0", ONE_CHIP_OF_EACH_GENERATION,
                                                             machines("22.3",
                                                                      {"vega10", "navi10", "navi21", "navi31"})))),
                         machine_name);

static std::multiset<std::string> api_stages(const std::vector<rgp_shader> &shaders)
{
    std::multiset<std::string> stages;
    for (const rgp_shader &shader : shaders)
        if (shader.size_bytes)
            stages.insert(shader.api_stage);
    return stages;
}

TEST_P(Content, VkcubeGivesADrawWithItsCode)
{
    Outcome outcome = capture(VKCUBE, {"FRAMES=5", "OUTPUT_NAME="});
    EXPECT_THAT(messages(outcome), ElementsAre(HasSubstr("frame 5: complete: saved /")));
    ASSERT_THAT(rgp_files(), ElementsAre("vkcube_frame5.rgp"));
    EXPECT_EQ(summary("/status", "vkcube_frame5"), "complete");
    EXPECT_EQ(summary("/device/simulated", "vkcube_frame5"), "true");
    EXPECT_EQ(summary("/trace/unedited_ibs", "vkcube_frame5"), "[ ]");
    EXPECT_EQ(summary("/trace/pipelines_without_code", "vkcube_frame5"), "[ ]");

    RgpCapture rgp(rgp_bytes("vkcube_frame5"));
    ASSERT_TRUE(rgp.sound) << rgp.fault.reason;
    EXPECT_EQ(rgp.file.calibrations.count, 2u);
    EXPECT_THAT(queue_events(rgp, PRESENT_EVENT), SizeIs(1));
    ASSERT_THAT(queue_events(rgp, COMMAND_BUFFER_EVENT), SizeIs(1));
    ASSERT_THAT(rgp.markers(MARKER_COMMAND_BUFFER_START), SizeIs(1));
    EXPECT_EQ(FIELD_OF(MARKER_COMMAND_BUFFER_ID, rgp.markers(MARKER_COMMAND_BUFFER_START)[0].words[0]),
              queue_events(rgp, COMMAND_BUFFER_EVENT)[0].command_buffer_id);
    size_t draws = 0;
    uint64_t bound = 0;
    for (const marker &marker : rgp.markers()) {
        if (marker.type == MARKER_BIND_PIPELINE && !(marker.words[0] & MARKER_BIND_COMPUTE))
            bound = marker_bound_hash(&marker);
        if (marker.type == MARKER_EVENT && FIELD_OF(MARKER_EVENT_TYPE, marker.words[0]) == EVENT_DRAW)
            draws++;
    }
    /* The cube is the last draw, after the driver's clears. */
    EXPECT_GE(draws, 1u);
    EXPECT_THAT(api_stages(rgp.shaders_of(bound)), ElementsAre("pixel", "vertex"));

    std::set<uint64_t> loaded, correlated;
    for (const rgp_loader_event &event : items_of(rgp.file.loader_events)) {
        loaded.insert(event.code_object_hash[0]);
        EXPECT_LT(event.cpu_ns, rgp.file.calibrations.items[0].cpu_ns);
    }
    for (const rgp_pso_correlation &correlation : items_of(rgp.file.correlations))
        correlated.insert(correlation.code_object_hash[0]);
    EXPECT_EQ(loaded, correlated);
}

/* The simulator's own log of what ran is the truth that the markers must tell. */
TEST_P(Content, EveryDrawAndDispatchHasItsEventAndItsBind)
{
    for (const char *recording : {"each", "once"}) {
        std::filesystem::remove(scratch.path("capture.rgp"));
        std::filesystem::remove(scratch.path("capture.json"));
        capture(DRAWS + Words{"--draws", "30", "--pipelines", "5", "--record", recording}, {"FRAMES=7"});
        std::string all = effects();
        std::string traced = traced_part(all);
        size_t work = count_lines(traced, "draw ") + count_lines(traced, "dispatch ");
        EXPECT_GE(work, 31u);
        EXPECT_EQ(count_lines(traced, "event 35"), work);
        EXPECT_EQ(count_lines(all, "userdata"), count_lines(traced, "userdata"));
        EXPECT_EQ(summary("/trace/events"), std::to_string(work));

        RgpCapture rgp(rgp_bytes());
        EXPECT_THAT(rgp.markers(MARKER_EVENT), SizeIs(work));
        size_t indexed = 0;
        for (const marker &event : rgp.markers(MARKER_EVENT))
            indexed += FIELD_OF(MARKER_EVENT_TYPE, event.words[0]) == EVENT_DRAW_INDEXED;
        EXPECT_EQ(indexed, 10u);
        EXPECT_THAT(rgp.markers(MARKER_EVENT), testing::Contains(testing::Truly([](const marker &event) {
                        return event.word_count == 6 && event.words[3] == 3 && event.words[4] == 2 &&
                               event.words[5] == 1;
                    })));

        std::set<std::string> pixel_code;
        for (const marker &bind : rgp.markers(MARKER_BIND_PIPELINE)) {
            EXPECT_THAT(rgp.shaders_of(marker_bound_hash(&bind)), testing::Not(IsEmpty()));
            for (const rgp_shader &shader : rgp.shaders_of(marker_bound_hash(&bind)))
                if (shader.api_stage == std::string("pixel"))
                    pixel_code.emplace((const char *)shader.code, shader.size_bytes);
        }
        EXPECT_GE(pixel_code.size(), 5u);
    }
}

TEST_P(Content, EachKindOfWorkIsEditedAndHasItsCode)
{
    for (const char *kind : {"secondary", "indirect", "conditional", "no_pixel", "all_stages"}) {
        capture({BIN_DIR "/sqtt-kinds", "--kind", kind}, {"FRAMES=4", std::string("OUTPUT_NAME=") + kind});
        EXPECT_EQ(summary("/status", kind), "complete");
        EXPECT_EQ(summary("/trace/unedited_ibs", kind), "[ ]") << kind;
        EXPECT_EQ(summary("/trace/pipelines_without_code", kind), "[ ]") << kind;
    }
    RgpCapture rgp(rgp_bytes("all_stages"));
    std::vector<marker> binds = rgp.markers(MARKER_BIND_PIPELINE);
    ASSERT_GE(binds.size(), 3u);
    EXPECT_THAT(api_stages(rgp.shaders_of(marker_bound_hash(&binds.end()[-2]))),
                testing::IsSupersetOf({"hull", "geometry", "pixel"}));
    EXPECT_EQ(marker_bound_hash(&binds.end()[-3]), marker_bound_hash(&binds.back()));
}

/* Of the pipeline that the frame's first draw of the program's own, or a later one, ran. */
static std::vector<rgp_shader> shaders_of_draw(const RgpCapture &rgp, int skipped)
{
    uint64_t bound = 0;
    for (const marker &marker : rgp.markers()) {
        if (marker.type == MARKER_BIND_PIPELINE && !(marker.words[0] & MARKER_BIND_COMPUTE))
            bound = marker_bound_hash(&marker);
        if (marker.type == MARKER_EVENT && FIELD_OF(MARKER_EVENT_TYPE, marker.words[0]) == EVENT_DRAW && !skipped--)
            return rgp.shaders_of(bound);
    }
    return {};
}

TEST_P(Content, PrologsAndEpilogsComeWithTheShadersBehindThem)
{
    for (std::string kind : {"prolog", "library"}) {
        capture({BIN_DIR "/sqtt-kinds", "--kind", kind}, {"FRAMES=4", "OUTPUT_NAME=" + kind}, {"RADV_PERFTEST=gpl"});
        EXPECT_EQ(summary("/trace/pipelines_without_code", kind), "[ ]") << kind;
        RgpCapture rgp(rgp_bytes(kind));
        EXPECT_THAT(api_stages(shaders_of_draw(rgp, kind == "library")), ElementsAre("", "pixel", "vertex")) << kind;
    }
}

/* RADV's trace mode has no code for shader objects, so their binaries are the truth. */
TEST_P(Content, ShaderObjectsHaveEveryPart)
{
    if (machine.radv == "22.3")
        GTEST_SKIP() << "RADV 22.3 has no shader objects";
    capture({BIN_DIR "/sqtt-kinds", "--kind", "objects"}, {"FRAMES=4"});
    EXPECT_EQ(summary("/trace/pipelines_without_code"), "[ ]");
    RgpCapture rgp(rgp_bytes());
    EXPECT_NE(rgp.bytes.find("skin + fur"), std::string::npos);
    std::string binaries = read_file(scratch.path("binaries"));
    std::vector<rgp_shader> known, others;
    for (const rgp_shader &shader : shaders_of_draw(rgp, 0))
        (binaries.find((const char *)shader.code, 0, shader.size_bytes) != std::string::npos ? known : others)
            .push_back(shader);
    /* The vertex shader is the geometry stage's first half. The driver makes the prolog and the epilog at the draw. */
    EXPECT_THAT(api_stages(known), testing::IsSupersetOf({"", "geometry", "pixel"}));
    EXPECT_THAT(api_stages(others), ElementsAre("", ""));
    EXPECT_THAT(api_stages(shaders_of_draw(rgp, 1)), testing::Contains("pixel"));
    EXPECT_THAT(api_stages(shaders_of_draw(rgp, 2)),
                testing::AllOf(testing::Contains("geometry"), testing::Not(testing::Contains("pixel"))));
}

TEST_P(Content, GeneratedCommandsAreOneEventAmongTheOthers)
{
    if (machine.radv == "22.3")
        GTEST_SKIP() << "RADV 22.3 lacks VK_EXT_device_generated_commands";
    for (std::string kind : {"generated", "generated_compute"}) {
        capture({BIN_DIR "/sqtt-kinds", "--kind", kind}, {"FRAMES=4", "OUTPUT_NAME=" + kind});
        EXPECT_EQ(summary("/status", kind), "complete");
        std::vector<uint32_t> types;
        for (const marker &event : RgpCapture(rgp_bytes(kind)).markers(MARKER_EVENT))
            types.push_back(FIELD_OF(MARKER_EVENT_TYPE, event.words[0]));
        types.resize(4);
        EXPECT_THAT(types, ElementsAre(EVENT_DISPATCH, EVENT_INTERNAL, EVENT_UNKNOWN, EVENT_DISPATCH)) << kind;
        EXPECT_EQ(summary("/trace/unedited_ibs/0/count", kind), "1");
        EXPECT_THAT(summary("/trace/unedited_ibs/0/reason", kind), HasSubstr("generated on the GPU"));
        EXPECT_EQ(summary("/trace/unedited_ibs/1", kind), "");
    }
}

static std::set<std::string> all_code(const RgpCapture &rgp)
{
    std::set<std::string> code;
    for (const rgp_code_object &object : items_of(rgp.file.code_objects))
        for (const rgp_shader &shader : items_of(object.shaders))
            code.emplace((const char *)shader.code, shader.size_bytes);
    return code;
}

/* The program makes pipelines in the middle of the frame, and their uploads are slow. */
TEST_P(Content, CodeThatTheCpuCannotMapIsCopiedByTheGpu)
{
    if (machine.radv == "22.3" || machine.chip == "vega10" || machine.chip == "strix1")
        GTEST_SKIP() << "RADV keeps shaders in invisible memory only on discrete RDNA chips, and 22.3 never";
    Words program{BIN_DIR "/sqtt-kinds", "--kind", "replaced"};
    capture(program, {"FRAMES=4", "OUTPUT_NAME=mapped"});
    capture(program, {"FRAMES=4"}, {"RADV_PERFTEST=dmashaders", "SQTT_SIM_SLOW_RING=sdma:5"});
    EXPECT_EQ(summary("/status"), "complete");
    EXPECT_EQ(summary("/trace/pipelines_without_code"), "[ ]");
    EXPECT_GE(all_code(RgpCapture(rgp_bytes())).size(), 4u);
    EXPECT_TRUE(all_code(RgpCapture(rgp_bytes())) == all_code(RgpCapture(rgp_bytes("mapped"))));
}

TEST_P(Content, RayTracingPipelinesHaveTheirFunctions)
{
    Words program{BIN_DIR "/sqtt-kinds", "--kind", "rays"};
    if (simulate(program).status == 77)
        GTEST_SKIP() << "the driver traces no rays on this chip";
    capture(program, {"FRAMES=4"});
    EXPECT_EQ(summary("/trace/pipelines_without_code"), "[ ]");
    for (const char *text : {"rgen_0", "miss_1", "chit_2", "call_4", "traversal", "reflections", "denoise"})
        EXPECT_NE(rgp_bytes().find(text), std::string::npos) << text;
}

TEST_P(Content, TheFileHoldsTheTokensThatTheSimulatorWrote)
{
    capture(DRAWS, {"FRAMES=3"});
    RgpCapture rgp(rgp_bytes());
    ASSERT_GT(rgp.file.streams.count, 0u);
    Words written = lines_of(read_file(scratch.path("tokens")));
    for (size_t stream = 0; stream < rgp.file.streams.count; stream++) {
        std::string engine = " se=" + std::to_string(rgp.file.streams.items[stream].desc.engine) + " ";
        Words expected, decoded;
        std::copy_if(written.begin(), written.end(), std::back_inserter(expected),
                     [&](const std::string &line) { return line.find(engine) != std::string::npos; });
        for (const token &token : rgp.tokens(stream)) {
            char rest[64];
            if (token.kind == TOKEN_USERDATA)
                snprintf(rest, sizeof(rest), " word=%08x", token.word);
            else
                snprintf(rest, sizeof(rest), " cu=%u simd=%u slot=%u", token.cu, token.simd, token.slot);
            decoded.push_back(Words{"start", "end", "userdata", "lost"}[token.kind]);
            decoded.back().append(engine).append("time=").append(std::to_string(token.time)).append(rest);
        }
        EXPECT_GT(expected.size(), 50u);
        EXPECT_EQ(decoded, expected);
    }
}

TEST_P(Content, TheGpuIsClaimedOnlyRoundTheTrace)
{
    capture(DRAWS + Words{"--frames", "90"}, {"FRAMES=80"});
    Words steps;
    for (const std::string &line : lines_of(effects()))
        if (std::regex_match(line, std::regex("pstate .*|vmid .*|event 3[34]")))
            steps.push_back(line);
    EXPECT_THAT(steps, ElementsAre("pstate profile_peak", "vmid reserve", "event 33", "event 34", "vmid unreserve",
                                   "pstate auto"));
    EXPECT_GE(count_lines(effects().substr(0, effects().find("pstate")), "draw "), 100u);
}

TEST_P(Content, AnIdleLayerLeavesTheStreamAlone)
{
    auto stream = [&] {
        /* Addresses differ from run to run. */
        return std::regex_replace(effects(), std::regex("(reg \\w+) \\w+"), "$1");
    };
    ASSERT_EQ(simulate(DRAWS).status, 0);
    std::string bare = stream();
    Outcome outcome = capture(DRAWS, {});
    EXPECT_GE(count_lines(bare, "draw "), 100u);
    EXPECT_TRUE(stream() == bare);
    EXPECT_THAT(messages(outcome), IsEmpty());
    EXPECT_THAT(rgp_files(), IsEmpty());
}

using LargeFrame = LayerTest;

TEST_F(LargeFrame, SpansSeveralBlocksOfCopies)
{
    capture(DRAWS + Words{"--frames", "2", "--draws", "60000", "--pipelines", "50"}, {"FRAMES=2"},
            {"SQTT_SIM_EFFECTS=/dev/null", "SQTT_SIM_TOKENS=/dev/null"});
    EXPECT_EQ(summary("/status"), "complete");
    EXPECT_EQ(summary("/trace/unedited_ibs"), "[ ]");
    RgpCapture rgp(rgp_bytes());
    EXPECT_GT(rgp.markers(MARKER_EVENT).size(), 60000u);
    EXPECT_EQ(summary("/trace/events"), std::to_string(rgp.markers(MARKER_EVENT).size()));
    expect_valid_summary();
}

TEST_F(LayerTest, APipelineHasTheSameHashInEveryRun)
{
    std::set<uint64_t> hashes[2];
    /* The first run finds the shader cache cold, and the second warm. */
    for (int run = 0; run < 2; run++) {
        capture(DRAWS, {"FRAMES=3", "OUTPUT_NAME=run" + std::to_string(run)},
                {"MESA_SHADER_CACHE_DISABLE=false", "MESA_SHADER_CACHE_DIR=" + scratch.path("cache")});
        EXPECT_FALSE(std::filesystem::is_empty(scratch.path("cache")));
        for (const marker &bind : RgpCapture(rgp_bytes("run" + std::to_string(run))).markers(MARKER_BIND_PIPELINE))
            hashes[run].insert(marker_bound_hash(&bind));
    }
    EXPECT_GE(hashes[0].size(), 3u);
    EXPECT_EQ(hashes[0], hashes[1]);
}
