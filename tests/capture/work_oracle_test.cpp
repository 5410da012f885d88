/* The events and the code of each kind of work, beside what RADV 26.1's own trace mode makes of the same frame. */
#include "tests/capture/told_markers.h"

#include <map>
#include <set>

/* What ran at one draw or dispatch. */
struct Work {
    marker event;
    std::map<std::string, rgp_shader> shaders; /* By hardware stage. */
    std::set<std::string> with_other_parts;
};

static std::vector<Work> work_of(const RgpCapture &capture, const std::string &effects)
{
    std::vector<Work> work;
    uint64_t bound[2] = {};
    for (const Told &told : told_in(effects)) {
        marker next = told.head();
        if (next.type == MARKER_BIND_PIPELINE)
            bound[FIELD_OF(MARKER_BIND_COMPUTE, next.words[0])] = marker_bound_hash(&next);
        if (next.type != MARKER_EVENT)
            continue;
        work.push_back({next, {}});
        for (const rgp_shader &shader : capture.shaders_of(bound[marker_event_is_compute(&next)]))
            /* We also keep prologs, epilogs and the shader that copies a geometry shader's output. */
            if (shader.api_stage[0])
                work.back().shaders.emplace(shader.hardware_stage, shader);
            else
                work.back().with_other_parts.insert(shader.hardware_stage);
    }
    return work;
}

static void expect_same_shader(const rgp_shader &ours, const rgp_shader &theirs, bool has_other_parts = false)
{
    SCOPED_TRACE(theirs.api_stage);
    EXPECT_TRUE(std::equal(ours.code, ours.code + ours.size_bytes, theirs.code, theirs.code + theirs.size_bytes));
    EXPECT_STREQ(ours.api_stage, theirs.api_stage);
    EXPECT_EQ(ours.wave_size, theirs.wave_size);
    /* We give what the wave gets, which must serve its prolog or epilog too. RADV gives the shader's own need. */
    EXPECT_EQ(has_other_parts ? std::min(ours.vgprs, theirs.vgprs) : ours.vgprs, theirs.vgprs);
    EXPECT_EQ(has_other_parts ? std::min(ours.sgprs, theirs.sgprs) : ours.sgprs, theirs.sgprs);
    EXPECT_EQ(ours.lds_bytes, theirs.lds_bytes);
    /* The register that we read holds the size rounded up to an odd number of units. */
    EXPECT_THAT(ours.scratch_bytes - theirs.scratch_bytes, testing::AnyOf(0u, 256u, 1024u));
    EXPECT_EQ(ours.scratch_bytes == 0, theirs.scratch_bytes == 0);
}

static void expect_same_work(const Work &ours, const Work &theirs)
{
    uint32_t type = FIELD_OF(MARKER_EVENT_TYPE, theirs.event.words[0]), expected = theirs.event.words[0];
    /* Only the driver knows whether a dispatch at the start of a render pass object clears or changes a layout. */
    if (marker_event_is_compute(&theirs.event) &&
        (type == EVENT_BARRIER || type == EVENT_PASS_COLOUR_CLEAR || type == EVENT_PASS_DEPTH_CLEAR))
        expected = (expected & ~MARKER_EVENT_TYPE) | FIELD(MARKER_EVENT_TYPE, EVENT_INTERNAL);
    /* RADV gives no type of their own to the dispatches of a build, nor to a copy's after its first. */
    uint32_t our_type = FIELD_OF(MARKER_EVENT_TYPE, ours.event.words[0]);
    if (our_type == EVENT_BUILD_STRUCTURES ||
        (type == EVENT_INTERNAL && our_type > EVENT_BUILD_STRUCTURES && our_type < EVENT_DRAW_MESH))
        expected = (expected & ~MARKER_EVENT_TYPE) | FIELD(MARKER_EVENT_TYPE, our_type);
    EXPECT_EQ(ours.event.words[0], expected);
    EXPECT_TRUE(std::equal(ours.event.words + 3, ours.event.words + 6, theirs.event.words + 3));
    /* RADV marks no bind for its own clears and copies. */
    if (type > EVENT_DISPATCH_INDIRECT &&
        (type < EVENT_DRAW_INDIRECT_COUNT || (type >= EVENT_BUILD_STRUCTURES && type < EVENT_DRAW_MESH)))
        return;

    ASSERT_THAT(theirs.shaders, testing::Not(IsEmpty()));
    ASSERT_EQ(ours.shaders.size(), theirs.shaders.size());
    for (const auto &[stage, shader] : theirs.shaders) {
        ASSERT_EQ(ours.shaders.count(stage), 1u) << stage;
        expect_same_shader(ours.shaders.at(stage), shader, ours.with_other_parts.count(stage));
    }
}

class WorkOracle : public OnEachMachine<LayerTest>
{
  protected:
    void expect_like_radv(const Words &program, const std::string &name)
    {
        SCOPED_TRACE(name);
        Outcome traced = trace_with_radv(program);
        std::string their_effects = effects();
        ASSERT_EQ(traced.status, 0) << traced.err;
        capture(program, {"FRAMES=4", "OUTPUT_NAME=" + name});
        EXPECT_EQ(summary("/status", name), "complete");
        EXPECT_EQ(summary("/trace/unedited_ibs", name), "[ ]");

        RgpCapture their_file(traced.out), our_file(rgp_bytes(name));
        std::vector<Work> theirs = work_of(their_file, their_effects), ours = work_of(our_file, effects());
        ASSERT_THAT(theirs, testing::Not(IsEmpty()));
        ASSERT_EQ(ours.size(), theirs.size());
        for (size_t i = 0; i < ours.size() && !HasFailure(); i++)
            expect_same_work(ours[i], theirs[i]);
        EXPECT_EQ(traced_lines(effects(), "event 35"), traced_lines(their_effects, "event 35"));
        EXPECT_EQ(traced_lines(effects(), "reg 30d1c"), traced_lines(their_effects, "reg 30d1c"));
    }

    static Words kind(const std::string &name)
    {
        return {BIN_DIR "/sqtt-kinds", "--kind", name};
    }

  private:
    static Words traced_lines(const std::string &effects, const std::string &prefix)
    {
        Words found;
        for (const std::string &line : lines_of(traced_part(effects)))
            if (line.rfind(prefix, 0) == 0)
                found.push_back(line);
        return found;
    }
};
INSTANTIATE_TEST_SUITE_P(Each, WorkOracle,
                         testing::ValuesIn(machines("26.1", ONE_CHIP_OF_EACH_GENERATION +
                                                                Words{"renoir", "vangogh", "navi33", "phoenix"})),
                         machine_name);

TEST_P(WorkOracle, OrdinaryFrames)
{
    expect_like_radv(DRAWS, "draws");
    expect_like_radv(VKCUBE, "cube");
}

TEST_P(WorkOracle, WaysToRecord)
{
    for (const char *name : {"secondary", "indirect", "conditional"})
        expect_like_radv(kind(name), name);
}

/* RADV gives one event of no type for each call. We give each draw its own, unless the driver has merged them. */
TEST_P(WorkOracle, MultiDraws)
{
    RgpCapture theirs(trace_with_radv(kind("multi")).out);
    Work their_last = work_of(theirs, effects()).at(2);
    capture(kind("multi"), {"FRAMES=4"});
    RgpCapture ours(rgp_bytes());
    EXPECT_THAT(outline_of(effects()), testing::MatchesRegex("[{] Draw Draw (DrawIndexed |(DrawIndexed ){3})[}] .*"));
    Work our_last = work_of(ours, effects()).at(2);
    EXPECT_THAT(our_last.shaders, SizeIs(2));
    for (const auto &[stage, shader] : our_last.shaders)
        expect_same_shader(shader, their_last.shaders.at(stage));
}

TEST_P(WorkOracle, KindsOfPipeline)
{
    for (const char *name : {"spill", "no_pixel", "tessellation", "geometry", "all_stages", "prolog", "library"})
        expect_like_radv(kind(name), name);
}

TEST_P(WorkOracle, MeshShaders)
{
    if (simulate(kind("mesh")).status == 77)
        GTEST_SKIP() << "the chip has no mesh shaders";
    expect_like_radv(kind("mesh"), "mesh");
}

/* The code of each function that is loaded under the hash of each ray event. */
static std::vector<std::multiset<std::string>> ray_code_of(const RgpCapture &capture, const std::string &effects)
{
    std::vector<std::multiset<std::string>> code;
    uint64_t bound = 0;
    for (const Told &told : told_in(effects)) {
        marker next = told.head();
        if (next.type == MARKER_BIND_PIPELINE && (next.words[0] & MARKER_BIND_COMPUTE))
            bound = marker_bound_hash(&next);
        if (next.type != MARKER_EVENT || FIELD_OF(MARKER_EVENT_TYPE, next.words[0]) != EVENT_TRACE_RAYS)
            continue;
        code.emplace_back();
        for (const rgp_shader &shader : capture.shaders_of(bound))
            code.back().emplace((const char *)shader.code, shader.size_bytes);
    }
    return code;
}

static size_t differing_words(const std::string &first, const std::string &second)
{
    size_t count = first.size() == second.size() ? 0 : first.size() + second.size();
    for (size_t at = 0; at < std::min(first.size(), second.size()); at += 4)
        count += first.compare(at, 4, second, at, 4) != 0;
    return count;
}

TEST_P(WorkOracle, Rays)
{
    if (simulate(kind("rays")).status == 77)
        GTEST_SKIP() << "the chip traces no rays";
    RgpCapture theirs(trace_with_radv(kind("rays")).out);
    std::string their_effects = effects();
    capture(kind("rays"), {"FRAMES=4"});
    RgpCapture ours(rgp_bytes());
    EXPECT_EQ(summary("/trace/pipelines_without_code"), "[ ]");
    for (size_t i = 0; i < 2; i++) {
        marker our_event = work_of(ours, effects()).at(i).event,
               their_event = work_of(theirs, their_effects).at(i).event;
        EXPECT_EQ(our_event.words[0], their_event.words[0]);
        EXPECT_TRUE(std::equal(our_event.words + 3, our_event.words + 6, their_event.words + 3));
    }
    auto code = ray_code_of(theirs, their_effects);
    ASSERT_THAT(code, ElementsAre(SizeIs(testing::Ge(6u)), SizeIs(testing::Ge(2u))));
    auto our_code = ray_code_of(ours, effects());
    ASSERT_THAT(our_code, SizeIs(2));
    EXPECT_TRUE(our_code[1] == code[1]);
    /* RADV's file lacks the any-hit function. */
    EXPECT_EQ(our_code[0].size(), code[0].size() + 1);
    EXPECT_NE(ours.bytes.find("ahit_3"), std::string::npos);
    /* The traversal shader holds a hash of the any-hit shader as its id. One word differs under the trace mode. */
    size_t changed_words = 0;
    for (const std::string &function : code[0]) {
        size_t fewest = SIZE_MAX;
        for (const std::string &candidate : our_code[0])
            fewest = std::min(fewest, differing_words(function, candidate));
        changed_words += fewest;
    }
    EXPECT_LE(changed_words, 1u);
    for (const char *text : {"rgen_0", "miss_1", "chit_2", "call_4", "traversal", "RayGeneration", ".shader_functions"})
        EXPECT_EQ(ours.bytes.find(text) != std::string::npos, theirs.bytes.find(text) != std::string::npos) << text;
}

TEST_P(WorkOracle, AccelerationStructures)
{
    if (simulate(kind("structures")).status == 77)
        GTEST_SKIP() << "the chip traces no rays";
    expect_like_radv(kind("structures"), "structures");
    std::vector<uint32_t> types;
    for (const marker &event : RgpCapture(rgp_bytes("structures")).markers(MARKER_EVENT))
        types.push_back(FIELD_OF(MARKER_EVENT_TYPE, event.words[0]));
    types.erase(std::unique(types.begin(), types.end()), types.end());
    types.resize(4);
    EXPECT_THAT(types, ElementsAre(EVENT_BUILD_STRUCTURES, EVENT_COPY_STRUCTURE, EVENT_COPY_STRUCTURE_TO_MEMORY,
                                   EVENT_COPY_MEMORY_TO_STRUCTURE));
}

/* RADV binds one hash on both rings of the gang. We see each ring alone, and give the task shader a hash of its own. */
TEST_P(WorkOracle, TaskShaders)
{
    if (simulate(kind("task")).status == 77)
        GTEST_SKIP() << "the chip has no task shaders";
    RgpCapture theirs(trace_with_radv(kind("task")).out);
    std::string their_effects = effects();
    capture(kind("task"), {"FRAMES=4"});
    RgpCapture ours(rgp_bytes());
    EXPECT_EQ(summary("/trace/unedited_ibs"), "[ ]");
    EXPECT_EQ(ours.markers(MARKER_EVENT).size(), theirs.markers(MARKER_EVENT).size());
    EXPECT_EQ(count_lines(traced_part(effects()), "event 35"), count_lines(traced_part(their_effects), "event 35"));

    auto shader_of = [](const RgpCapture &capture, const std::string &stage) {
        for (const rgp_code_object &object : items_of(capture.file.code_objects))
            for (const rgp_shader &shader : items_of(object.shaders))
                if (shader.api_stage == stage)
                    return shader;
        ADD_FAILURE() << "no " << stage << " shader";
        return rgp_shader{};
    };
    for (const char *stage : {"task", "mesh"})
        expect_same_shader(shader_of(ours, stage), shader_of(theirs, stage));
}

/* RADV has no answer here: it forgets a pipeline's code with the pipeline. */
TEST_P(WorkOracle, APipelineThatIsReplacedInMidFrameKeepsItsCode)
{
    capture(kind("replaced"), {"FRAMES=4"});
    RgpCapture rgp(rgp_bytes());
    std::vector<Work> work = work_of(rgp, effects());
    ASSERT_GE(work.size(), 2u);
    EXPECT_GT(work[0].shaders["cs"].size_bytes, 2 * work[1].shaders["cs"].size_bytes);
    EXPECT_GT(work[1].shaders["cs"].size_bytes, 0u);
    std::map<uint64_t, int> loads_at;
    for (const rgp_loader_event &load : items_of(rgp.file.loader_events))
        loads_at[load.base_address]++;
    EXPECT_THAT(loads_at, testing::Contains(testing::Pair(testing::_, 2)));
}
