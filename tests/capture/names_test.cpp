/* Labels and pipeline names, and the validity of the anchors that carry them. */
#include "tests/capture/told_markers.h"

using testing::StartsWith;

#define SKIP_WHERE_LABELS_CANNOT_SPAN() \
    if (machine.radv == "22.3")         \
    GTEST_SKIP() << "RADV 22.3 crashes, with or without the layer, after a label that ends in a later command buffer"

class Names : public OnEachMachine<LayerTest>
{
  protected:
    /* The name of the pipeline that each event ran. */
    Words names_of_events(const std::string &file = "capture") const
    {
        RgpCapture rgp(rgp_bytes(file));
        Words names;
        uint64_t bound[2] = {};
        for (const marker &marker : rgp.markers()) {
            if (marker.type == MARKER_BIND_PIPELINE)
                bound[FIELD_OF(MARKER_BIND_COMPUTE, marker.words[0])] = marker_bound_hash(&marker);
            if (marker.type != MARKER_EVENT)
                continue;
            names.emplace_back();
            for (const rgp_pso_correlation &correlation : items_of(rgp.file.correlations))
                if (correlation.api_hash == bound[marker_event_is_compute(&marker)])
                    names.back() = correlation.name;
        }
        return names;
    }
};
INSTANTIATE_TEST_SUITE_P(Each, Names,
                         testing::Values(Machine{"22.3", "vega10"}, Machine{"25.0", "navi31"},
                                         Machine{"26.1", "gfx1201"}),
                         machine_name);

TEST_P(Names, LabelsAcrossCommandBuffersAndFramesAreOpenedAgain)
{
    SKIP_WHERE_LABELS_CANNOT_SPAN();
    capture(scene("labels", 12), {"FRAMES=11"});
    EXPECT_THAT(outline_of(effects()),
                StartsWith("{ (level !tick (after 10 ) (both (cull <lights> Dispatch ) !here ) ) } "
                           "{ (level (both Dispatch ) (after 11 ) ) } "));
}

TEST_P(Names, TheFirstFrameHasItsLabels)
{
    SKIP_WHERE_LABELS_CANNOT_SPAN();
    capture(scene("labels"), {"FRAMES=1"});
    EXPECT_THAT(outline_of(effects()), HasSubstr("{ (level !tick (both (cull <lights> Dispatch ) "));
}

TEST_P(Names, UnbalancedLabelsGiveBalancedMarkers)
{
    SKIP_WHERE_LABELS_CANNOT_SPAN();
    capture(scene("unbalanced"), {"FRAMES=4"});
    EXPECT_EQ(summary("/status"), "complete");
    int depth = 0, deepest = 0;
    for (const Told &told : told_in(effects())) {
        if (told.type == MARKER_USER_EVENT)
            depth += told.label() == ")" ? -1 : 1;
        deepest = std::max(depth, deepest);
        ASSERT_GE(depth, 0);
        ASSERT_TRUE(told.type != MARKER_COMMAND_BUFFER_END || depth == 0);
    }
    EXPECT_EQ(deepest, 128);
    EXPECT_THAT(outline_of(effects()), HasSubstr("(" + std::string(1024, 'x') + " "));
}

TEST_P(Names, LabelsKeepTheirPlaceRoundSuspendedPassesAndSecondaries)
{
    capture(scene("suspended"), {"FRAMES=4"});
    EXPECT_THAT(outline_of(effects()), StartsWith("{ (suspended Draw ) (resumed Draw ) } "));
    capture(scene("secondaries"), {"FRAMES=4"});
    EXPECT_THAT(outline_of(effects()), StartsWith("{ (pass (secondary Draw ) ) } { Dispatch } "));
}

TEST_P(Names, ThreadsThatRecordForTheComputeQueueKeepTheirOwnLabels)
{
    capture(scene("threads"), {"FRAMES=4"});
    std::string expected;
    for (int thread = 0; thread < 8; thread++) {
        expected += "{ ";
        for (int i = 0; i < 100; i++)
            expected += "(thread" + std::to_string(thread) + " Dispatch ) ";
        expected += "} ";
    }
    EXPECT_THAT(outline_of(effects()), StartsWith(expected));
    EXPECT_GE(RgpCapture(rgp_bytes()).markers(MARKER_BARRIER_END).size(), 800u);
}

TEST_P(Names, TheLayerOffersDebugMarker)
{
    EXPECT_EQ(simulate(scene("debug_marker")).status, 77);
    capture(scene("debug_marker"), {"FRAMES=4"});
    EXPECT_THAT(outline_of(effects()), StartsWith("{ (old Dispatch !style ) } "));
    EXPECT_THAT(names_of_events(), testing::Contains("old name"));
    capture(scene("debug_marker"), {}, {"VK_INSTANCE_LAYERS=", "VK_SQTT_CAPTURE=1"});
    capture(scene("debug_marker"), {"PROCESS=another"}, {"VK_INSTANCE_LAYERS=", "VK_SQTT_CAPTURE=1"});
}

TEST_P(Names, EachEventHasItsPipelinesNameAndTheDriversHaveNone)
{
    capture(scene("names", 12), {"FRAMES=11"});
    Words names = names_of_events();
    ASSERT_GE(names.size(), 5u);
    EXPECT_THAT(Words(names.begin(), names.begin() + 5), ElementsAre("light culling", "spill.comp", "", "opaque", ""));
    EXPECT_THAT(scratch.run({BIN_DIR "/sqtt", "info", "capture.rgp"}).out, HasSubstr("light culling"));
    EXPECT_THAT(scratch.run({BIN_DIR "/sqtt", "info", "--json", "capture.rgp"}).out, HasSubstr("\"opaque\""));
}

TEST_P(Names, ARecordingFromTheStartKeepsItsLabelsOnlyWhenAlwaysArmed)
{
    Words program = DRAWS + Words{"--record", "once", "--draws", "1", "--frames", "30"};
    capture(program, {"FRAMES=20"});
    EXPECT_THAT(outline_of(effects()), testing::AllOf(HasSubstr("Dispatch"), testing::Not(HasSubstr("("))));
    EXPECT_THAT(summary("/notes"), HasSubstr("ALWAYS_ARMED"));
    capture(program, {"FRAMES=20", "ALWAYS_ARMED=1", "OUTPUT_NAME=armed"});
    EXPECT_THAT(outline_of(effects()), StartsWith("{ (dispatch Dispatch ) (render pass Draw ) } "));
    EXPECT_THAT(summary("/notes", "armed"), testing::Not(HasSubstr("ALWAYS_ARMED")));
}

/* The frames between the two run their anchors unedited. */
TEST_P(Names, AnchorsOutliveTheCaptureThatTheyWereRecordedFor)
{
    capture(DRAWS + Words{"--record", "once", "--frames", "30"}, {"FRAMES=2,25", "OUTPUT_NAME={range}"});
    for (const char *name : {"frame2", "frame25"}) {
        EXPECT_EQ(summary("/status", name), "complete");
        EXPECT_THAT(RgpCapture(rgp_bytes(name)).markers(MARKER_USER_EVENT), SizeIs(4));
    }
}

/* Anchors exist only on RADV, so lavapipe cannot judge them. */
TEST_P(Names, AnchorsAreValidVulkan)
{
    for (std::string name : {"labels", "debug_marker", "names", "barriers", "transfers", "attachments", "suspended",
                             "secondaries", "state"}) {
        if (name == "labels" && machine.radv == "22.3")
            continue;
        Outcome outcome = capture(scene(name), {"FRAMES=4", "OUTPUT_NAME=" + name, "STATE_CALLS=1"},
                                  VALIDATION_BELOW + Words{"VK_LOADER_DEBUG=layer"});
        std::string stack = outcome.err.substr(outcome.err.find("vkCreateDevice layer callstack"));
        EXPECT_THAT(stack, testing::ContainsRegex("VK_LAYER_sqtt_capture.*VK_LAYER_KHRONOS_validation"));
        EXPECT_THAT(outcome.out, IsEmpty()) << name;
        EXPECT_EQ(summary("/status", name), "complete");
    }
}
