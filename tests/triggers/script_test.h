/* Tests that drive sqtt-script under the layer. */
#pragma once

#include "tests/capture/layer_test.h"

using testing::Each;
using testing::EndsWith;
using testing::Not;
using testing::StartsWith;

inline const Words SCRIPT{BIN_DIR "/sqtt-script"};

class ScriptTest : public LayerTest
{
  protected:
    /* Returns once the program has said "ready". */
    process start(const Words &program, const Words &settings = {}) const
    {
        process running = scratch.start(simulation_of(program), environment() + layer(settings));
        EXPECT_TRUE(process_wait_for_text(running.out_fd, "ready"));
        return running;
    }

    void touch(const std::string &name, const std::string &content = "") const
    {
        std::ofstream(scratch.path("new-file")) << content;
        std::filesystem::rename(scratch.path("new-file"), scratch.path(name));
    }

    bool exists(const std::string &name) const
    {
        return std::filesystem::exists(scratch.path(name));
    }

    /* For a script that waits for the file "stop". */
    Outcome stop(const process &running) const
    {
        touch("stop");
        Outcome outcome = Scratch::wait(running);
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        return outcome;
    }

    std::string path_of(const std::string &name) const
    {
        return std::filesystem::weakly_canonical(scratch.path(name));
    }

    /* As "frame 3-4". */
    std::string range(const std::string &name = "capture") const
    {
        return summary("/range/unit", name) + " " + summary("/range/first", name) + "-" + summary("/range/last", name);
    }
};
