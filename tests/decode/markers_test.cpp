#include "tests/harness/rgp_capture.h"

using testing::ElementsAre;

static std::vector<marker> assemble(const std::vector<std::pair<uint8_t, uint32_t>> &pipes_and_words)
{
    std::vector<marker> markers;
    marker_reader reader{};
    for (auto [pipe, word] : pipes_and_words) {
        token userdata{};
        userdata.pipe = pipe;
        userdata.word = word;
        marker whole;
        if (marker_reader_feed(&reader, &userdata, &whole))
            markers.push_back(whole);
    }
    return markers;
}

TEST(Markers, TwoQueuesInterleave)
{
    auto markers = assemble({{0, MARKER_BIND_PIPELINE}, {4, MARKER_EVENT}, {0, 0x11}, {4, 2}, {4, 7}, {0, 0x22}});
    ASSERT_EQ(markers.size(), 2u);
    EXPECT_EQ(markers[0].words[2], 7u);
    EXPECT_EQ(marker_bound_hash(&markers[1]), 0x2200000011u);
}

/* The recorded frame has labels, barriers and API calls round a dispatch, a clear and ten draws. */
TEST(Markers, RadvsRecordedWordsFallIntoWholeMarkers)
{
    SKIP_WITHOUT_REFERENCE();
    std::vector<std::pair<uint8_t, uint32_t>> words;
    for (const std::string &line : lines_of(read_file(REFERENCE_DIR "/radv/navi21/markers.txt")))
        if (line.rfind("userdata ", 0) == 0)
            words.emplace_back(0, std::stoul(line.substr(9), nullptr, 16));
    size_t used = 0;
    Words events;
    for (const marker &marker : assemble(words)) {
        used += marker.word_count;
        if (marker.type == MARKER_EVENT)
            events.push_back(marker_event_name(FIELD_OF(MARKER_EVENT_TYPE, marker.words[0])));
    }
    EXPECT_EQ(used, words.size());
    EXPECT_EQ(events, (Words{"Dispatch", "RenderPassColorClear"} + Words(10, "Draw")));
}

TEST(Markers, ARealCaptureBindsThePipelineThatItHolds)
{
    SKIP_WITHOUT_REFERENCE();
    RgpCapture real(read_file(REFERENCE_DIR "/traces/radv_gfx1100_single_wave/capture.rgp"));
    auto binds = real.markers(MARKER_BIND_PIPELINE);
    ASSERT_EQ(binds.size(), 1u);
    EXPECT_EQ(real.shaders_of(marker_bound_hash(&binds[0])).size(), 1u);
    EXPECT_EQ(real.markers(MARKER_COMMAND_BUFFER_START).size(), real.markers(MARKER_COMMAND_BUFFER_END).size());
}
