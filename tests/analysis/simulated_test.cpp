/* Captures of the simulator, against its own log of what it put into the trace. */
#include "tests/analysis/table.h"
#include "tests/capture/layer_test.h"

extern "C" {
#include "analysis/load.h"
}

class SimulatedCapture : public OnEachMachine<LayerTest>
{
  protected:
    /* The simulator runs one piece of work at a time, so a wave belongs to the event whose marker came last. */
    void read_log()
    {
        std::map<std::string, std::vector<uint32_t>> words_of_engine;
        std::map<std::string, size_t> events_of_engine;
        for (const std::string &line : lines_of(read_file(scratch.path("tokens")))) {
            Words fields = cells_of(line, ' ');
            for (std::string &field : fields)
                field = field.substr(field.find('=') + 1);
            if (fields[0] == "userdata") {
                token word{TOKEN_USERDATA};
                word.word = std::stoul(fields[3], nullptr, 16);
                marker whole;
                if (marker_reader_feed(&readers[fields[1]], &word, &whole) && whole.type == MARKER_EVENT &&
                    ++events_of_engine[fields[1]] > events.size())
                    events.push_back({marker_event_name(FIELD_OF(MARKER_EVENT_TYPE, whole.words[0]))});
            } else if (fields[0] == "start" || fields[0] == "end") {
                pairs.add(fields[1] + " " + fields[3] + " " + fields[4] + " " + fields[5], fields[2],
                          fields[0] == "start");
                Event &event = events.at(events_of_engine[fields[1]] - 1);
                event.waves += fields[0] == "start";
                event.begin = std::min<uint64_t>(event.begin, std::stoull(fields[2]));
                event.end = std::max<uint64_t>(event.end, std::stoull(fields[2]));
            }
        }
    }

    struct Event {
        std::string name;
        uint64_t waves = 0, begin = UINT64_MAX, end = 0;
    };
    std::vector<Event> events;
    std::map<std::string, marker_reader> readers;
    WavePairs pairs;
};

INSTANTIATE_TEST_SUITE_P(, SimulatedCapture,
                         testing::ValuesIn(machines("26.1", ONE_CHIP_OF_EACH_GENERATION, {{"22.3", "navi21"}})),
                         machine_name);

TEST_P(SimulatedCapture, DecodesToExactlyWhatWasGenerated)
{
    capture(DRAWS + Words{"--draws", "30", "--frames", "4", "--async-compute"}, {"FRAMES=2-3"});
    read_log();
    ASSERT_GT(events.size(), 60u);
    pairs.expect_as_in(dump(scratch, {"waves", "capture.rgp"}));

    Words expected;
    for (const Event &event : events)
        expected.push_back(event.name + " " + std::to_string(event.waves) + " " + std::to_string(event.begin) + " " +
                           std::to_string(event.end));
    std::vector<Row> rows = dump(scratch, {"events", "capture.rgp"});
    rows.erase(std::remove_if(rows.begin(), rows.end(), [](Row &row) { return row["kind"] == "barrier"; }), rows.end());
    EXPECT_EQ(pick(rows, {"name", "waves", "begin", "end"}), expected);
    EXPECT_EQ(sum_of(rows, "waves"), pairs.waves.size());
    EXPECT_THAT(pick(rows, {"pipeline"}), testing::Each(SizeIs(16)));
    EXPECT_THAT(pick(rows, {"frame", "queue"}),
                testing::IsSupersetOf({"2 graphics 0", "3 graphics 0", "2 compute 0", "3 compute 0"}));
    EXPECT_THAT(pick(dump(scratch, {"instructions", "capture.rgp"}), {"instruction"}),
                testing::AllOf(testing::Contains("s_endpgm"), testing::Each(testing::Not(HasSubstr(".long")))));

    input file;
    model whole;
    problem fault{};
    const std::string path = scratch.path("capture.rgp");
    load_request request{MODEL_EVENTS | MODEL_OCCUPANCY};
    ASSERT_TRUE(input_init(&file, path.c_str(), nullptr, &fault) && model_load(&whole, &file, &request, &fault));
    EXPECT_TRUE(whole.clock.trace_is_aligned);
    for (const model_event &event : items_of(whole.events)) {
        uint32_t item = whole.command_buffers.items[event.command_buffer].item;
        EXPECT_GE(event.gpu.begin_ns, whole.queue_items.items[item].gpu.begin_ns);
    }
    auto has_waves = [&](hardware_stage stage) {
        std::vector<float> steps = items_of(whole.occupancy.waves[stage]);
        return std::any_of(steps.begin(), steps.end(), [](float waves) { return waves > 0; });
    };
    EXPECT_TRUE(has_waves(STAGE_PS) && has_waves(STAGE_CS) &&
                has_waves(machine.chip == "vega10" ? STAGE_VS : STAGE_GS));
    EXPECT_FALSE(has_waves(STAGE_HS));
    model_finish(&whole);
    input_finish(&file);
}

TEST_F(LayerTest, ATraceAndATimingCaptureGiveTheSameLabels)
{
    const Words program{BIN_DIR "/sqtt-passes", "--frames", "4"}, columns{"frame", "queue", "parent", "depth", "name"};
    capture(program, {"FRAMES=2-3"});
    ASSERT_EQ(scratch.run(program, on_lavapipe() + layer({"FRAMES=2-3", "OUTPUT_NAME=timed"})).status, 0);
    Words traced = pick(dump(scratch, {"labels", "capture.rgp"}), columns);
    EXPECT_THAT(traced, testing::Contains(testing::EndsWith("Lighting")).Times(2));
    EXPECT_EQ(pick(dump(scratch, {"labels", "timed.rgp"}), columns), traced);
    EXPECT_THAT(scratch.run(SQTT + Words{"info", "timed.rgp"}).out, HasSubstr("\"Lighting\" in 2 parts"));
}

TEST_F(LayerTest, AFullBufferIsToldBesideEveryTable)
{
    capture(DRAWS + Words{"--draws", "30", "--frames", "3"}, {"FRAMES=2", "BUFFER_MIB=1"},
            {"SQTT_SIM_BYTES_PER_DRAW=100000"});
    Outcome outcome = scratch.run(SQTT + Words{"dump", "waves", "capture.rgp"});
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.err, testing::AllOf(HasSubstr("truncated"), HasSubstr("waves whose end is not in the trace")));
    EXPECT_GT(rows_of(outcome.out).size(), 0u);
}

TEST_F(LayerTest, AnAttStreamHasItsSummaryAndTheEventsOfTheRgpFile)
{
    capture(DRAWS + Words{"--draws", "3", "--frames", "3"}, {"FRAMES=2", "FORMAT=rgp,att"});
    const Words columns{"kind", "name", "label_name", "pipeline", "begin", "end"};
    Words events = pick(dump(scratch, {"events", "capture_se0.att"}), columns);
    EXPECT_GT(events.size(), 3u);
    EXPECT_EQ(events, pick(dump(scratch, {"events", "capture.rgp"}), columns));
    EXPECT_THAT(scratch.run(SQTT + Words{"info", "capture_se0.att"}).out, HasSubstr("The device is simulated"));
}
