/* Programs under the layer of the build tree. */
#pragma once

#include "tests/harness/rgp_capture.h"
#include "tests/harness/simulation.h"

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

inline const Words VKCUBE{"/usr/bin/vkcube", "--c", "10"};
inline const Words TRIANGLE{BIN_DIR "/sqtt-triangle"};
inline const Words COMPUTE{BIN_DIR "/sqtt-compute"};
inline const Words DRAWS{BIN_DIR "/sqtt-draws"};
inline const Words ONE_CHIP_OF_EACH_GENERATION{"vega10", "navi10", "navi21", "navi31", "strix1", "gfx1201"};

/* Loader 1.3.239 stacks layers in the order in which it finds them. */
inline const Words VALIDATION_BELOW{"VK_INSTANCE_LAYERS=VK_LAYER_sqtt_capture:VK_LAYER_KHRONOS_validation"};
inline const Words VALIDATION_ABOVE{"VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation:VK_LAYER_sqtt_capture",
                                    "XDG_DATA_DIRS=/usr/share:" BUILD_DIR "/share"};

/* The lines of standard error that are the layer's. */
inline Words messages(const Outcome &outcome)
{
    Words ours;
    for (const std::string &line : lines_of(outcome.err))
        if (line.rfind("sqtt: ", 0) == 0)
            ours.push_back(line);
    return ours;
}

inline size_t count_lines(const std::string &text, const std::string &prefix)
{
    Words lines = lines_of(text);
    return std::count_if(lines.begin(), lines.end(),
                         [&](const std::string &line) { return line.rfind(prefix, 0) == 0; });
}

/* The simulator's log between the start and the stop. */
inline std::string traced_part(const std::string &effects)
{
    size_t start = effects.find("event 33");
    return effects.substr(start, effects.find("event 34") - start);
}

class LayerTest : public Simulation
{
  protected:
    /* Settings are given without their prefix. A capture is named "capture" unless they say otherwise. */
    static Words layer(const Words &settings)
    {
        Words env{"XDG_DATA_DIRS=" BUILD_DIR "/share:/usr/share", "VK_INSTANCE_LAYERS=VK_LAYER_sqtt_capture",
                  "VK_SQTT_CAPTURE_OUTPUT_NAME=capture"};
        for (const std::string &setting : settings)
            env.push_back("VK_SQTT_CAPTURE_" + setting);
        return env;
    }

    /* The program must run to its end, whatever becomes of the capture. */
    Outcome capture(const Words &program, const Words &settings, const Words &env = {}) const
    {
        Outcome outcome = simulate(program, layer(settings) + env);
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        return outcome;
    }

    Words on_lavapipe() const
    {
        return environment() + Words{"VK_DRIVER_FILES=" LAVAPIPE_ICD};
    }

    std::string summary(const std::string &pointer, const std::string &name = "capture") const
    {
        return json_at(read_file(scratch.path(name + ".json")), pointer);
    }

    std::string rgp_bytes(const std::string &name = "capture") const
    {
        return read_file(scratch.path(name + ".rgp"));
    }

    Words rgp_files() const
    {
        return files_in(scratch.path(), ".rgp");
    }

    void expect_valid_summary() const
    {
        Outcome checked = scratch.run(
            {"/usr/bin/python3", "-m", "jsonschema", "-i", "capture.json", SOURCE_DIR "/json/summary.schema.json"});
        EXPECT_EQ(checked.status, 0) << checked.err;
    }
};

inline std::vector<rgp_queue_event> queue_events(const RgpCapture &capture, uint32_t type)
{
    std::vector<rgp_queue_event> found;
    for (const rgp_queue_event &event : items_of(capture.file.queue_events))
        if (event.type == type)
            found.push_back(event);
    return found;
}

enum {
    COMMAND_BUFFER_EVENT,
    SIGNAL_EVENT,
    WAIT_EVENT,
    PRESENT_EVENT
};
