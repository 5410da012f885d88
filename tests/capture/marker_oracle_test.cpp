/* Labels, API calls, barriers, transitions and events, beside what RADV 26.1's own trace mode makes of the frame. */
#include "tests/capture/told_markers.h"

static std::string hex(uint32_t word)
{
    std::ostringstream text;
    text << std::hex << word;
    return text.str();
}

/* Labels, events, and the calls that do work. Left out:
 * - the other calls, which need STATE_CALLS: see every_call_of;
 * - binds, which we mark where the shaders change, and which the test of work compares by their code. */
static Words calls_of(const std::string &effects)
{
    Words lines;
    for (const Told &told : told_in(effects)) {
        uint32_t first = told.words[0], api = FIELD_OF(MARKER_API_TYPE, first);
        if (told.type == MARKER_USER_EVENT)
            lines.push_back(told.label());
        if (told.type == MARKER_EVENT)
            lines.push_back(told.event() +
                            (first & MARKER_EVENT_HAS_DIMENSIONS
                                 ? " " + hex(told.words[3]) + " " + hex(told.words[4]) + " " + hex(told.words[5])
                                 : ""));
        if (told.type == MARKER_API_CALL && api >= API_DRAW && api <= API_WAIT_EVENTS)
            lines.push_back((first & MARKER_API_IS_END ? "end " : "begin ") + std::to_string(api));
    }
    return lines;
}

/* The order in which the calls begin. One that shares an anchor with the call before it ends after its work.
 * The barrier that RADV itself calls behind a wait for events is left out. */
static Words every_call_of(const std::string &effects)
{
    Words lines;
    uint32_t last = 0;
    for (const Told &told : told_in(effects)) {
        uint32_t api = FIELD_OF(MARKER_API_TYPE, told.words[0]);
        if (told.type != MARKER_API_CALL || (told.words[0] & MARKER_API_IS_END))
            continue;
        if (std::exchange(last, api) != API_WAIT_EVENTS || api != API_BARRIER)
            lines.push_back(std::to_string(api));
    }
    return lines;
}

/* Barriers and transitions among the events. RADV's differ from ours in these ways, which this evens out:
 * - a barrier that flushes nothing is one with the next, since its flush has merged with that one's;
 * - equal transitions in a row are one, since packets do not show where one image's ends;
 * - a resolve has a barrier of the driver's own, which no call announces. */
static Words barriers_of(const std::string &effects, uint32_t ignored_flags)
{
    Words lines;
    std::string transition;
    bool merging = false, resolving = false;
    for (const Told &told : told_in(effects)) {
        if (told.type == MARKER_API_CALL && FIELD_OF(MARKER_API_TYPE, told.words[0]) == API_END_PASS)
            resolving = !(told.words[0] & MARKER_API_IS_END);
        if (told.type == MARKER_EVENT)
            lines.push_back(told.event());
        if (resolving)
            continue;
        if (told.type == MARKER_BARRIER_START && !merging)
            lines.push_back("barrier " + hex(told.words[1]));
        if (told.type == MARKER_LAYOUT_TRANSITION &&
            std::exchange(transition, hex(told.words[0])) != hex(told.words[0]))
            lines.push_back("transition " + transition);
        if (told.type != MARKER_BARRIER_END)
            continue;
        uint32_t flags = (told.words[0] & BARRIER_FIRST_WORD_FLAGS) | (told.words[1] & ~BARRIER_TRANSITION_COUNT);
        merging = !flags;
        if (flags)
            lines.push_back("flushed " + hex(flags & ~ignored_flags) +
                            (told.words[1] & BARRIER_TRANSITION_COUNT ? " with transitions" : ""));
        transition.clear();
    }
    return lines;
}

class MarkerOracle : public OnEachMachine<LayerTest>
{
  protected:
    /* RADV's effects, and ours. */
    std::pair<std::string, std::string> trace_both(const std::string &name, const Words &settings = {})
    {
        EXPECT_EQ(trace_with_radv(scene(name)).status, 0);
        std::string theirs = effects();
        capture(scene(name), Words{"FRAMES=4", "OUTPUT_NAME=" + name} + settings);
        return {theirs, effects()};
    }
};
INSTANTIATE_TEST_SUITE_P(Each, MarkerOracle, testing::ValuesIn(machines("26.1", ONE_CHIP_OF_EACH_GENERATION)),
                         machine_name);

TEST_P(MarkerOracle, BarriersTransfersAndAttachments)
{
    /* From GFX11 RADV leaves out the caches that it flushes by an end-of-pipe event alone. We add them. */
    bool by_event_alone = machine.chip == "navi31" || machine.chip == "strix1" || machine.chip == "gfx1201";
    uint32_t added = !by_event_alone ? 0 : BARRIER_DEPTH_CACHE | (machine.chip == "gfx1201" ? BARRIER_COLOUR_CACHE : 0);
    for (const char *name : {"barriers", "transfers", "attachments"}) {
        auto [theirs, ours] = trace_both(name);
        EXPECT_GT(calls_of(theirs).size(), 15u);
        EXPECT_EQ(calls_of(ours), calls_of(theirs)) << name;
        EXPECT_GT(barriers_of(theirs, added).size(), 10u);
        EXPECT_EQ(barriers_of(ours, added), barriers_of(theirs, added)) << name;
    }
}

TEST_P(MarkerOracle, EveryApiCallUnderStateCalls)
{
    for (const char *name : {"state", "barriers", "barrier_runs", "transfers", "attachments", "suspended"}) {
        auto [theirs, ours] = trace_both(name, {"STATE_CALLS=1"});
        EXPECT_GT(every_call_of(theirs).size(), 10u);
        EXPECT_EQ(every_call_of(ours), every_call_of(theirs)) << name;
        EXPECT_EQ(calls_of(ours), calls_of(theirs)) << name;
    }
}

/* The driver makes several barriers of each bound of such a pass, and packets show only those that flush. */
TEST_P(MarkerOracle, RenderPassObjectsAndSecondaries)
{
    for (const char *name : {"names", "secondaries"}) {
        auto [theirs, ours] = trace_both(name);
        EXPECT_THAT(calls_of(theirs), testing::Contains("RenderPassColorClear"));
        EXPECT_EQ(calls_of(ours), calls_of(theirs)) << name;
        EXPECT_THAT(barriers_of(ours, 0), testing::Contains("barrier 2")) << name;
    }
}

TEST_P(MarkerOracle, AnchorsAddNoFlushToRunsOfBarriersOrToTransfers)
{
    auto flushes = [&] { return count_lines(effects(), "event 07") + count_lines(effects(), "acquire"); };
    for (const char *name : {"barrier_runs", "barriers", "transfers"}) {
        ASSERT_EQ(simulate(scene(name)).status, 0);
        size_t bare = flushes();
        capture(scene(name), {"ALWAYS_ARMED=1", "STATE_CALLS=1"});
        EXPECT_GT(bare, 20u);
        EXPECT_EQ(flushes(), bare) << name;
    }
}
