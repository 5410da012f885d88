/* The Vulkan side on a driver that really executes, under the Khronos validation layer. */
#include "tests/capture/layer_test.h"

class Lavapipe : public LayerTest
{
  protected:
    /* The validation layer prints to standard output. Below ours it judges what we add; above, what the program sees.
     */
    void capture_validated(const Words &program, const Words &settings, bool validation_below = true) const
    {
        Words order = (validation_below ? VALIDATION_BELOW : VALIDATION_ABOVE) + Words{"VK_LOADER_DEBUG=layer"};
        Outcome outcome = scratch.run(program, on_lavapipe() + layer(settings) + order);
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        EXPECT_THAT(outcome.out + outcome.err, testing::Not(testing::ContainsRegex("VUID|Validation (Error|Warning)")));
        std::string stack = outcome.err.substr(outcome.err.find("vkCreateDevice layer callstack"));
        ASSERT_NE(stack.find("VK_LAYER_KHRONOS_validation"), std::string::npos);
        EXPECT_EQ(stack.find("VK_LAYER_sqtt_capture") < stack.find("VK_LAYER_KHRONOS_validation"), validation_below);
        EXPECT_THAT(messages(outcome), ElementsAre(testing::AllOf(HasSubstr("timing-only"), HasSubstr("llvmpipe"),
                                                                  HasSubstr("DETAIL=timing"))));
    }

    /* Returns the number of command buffers. */
    size_t expect_ordered_times() const
    {
        EXPECT_EQ(summary("/status"), "timing-only");
        RgpCapture rgp(rgp_bytes());
        EXPECT_TRUE(rgp.sound) << rgp.fault.reason;
        EXPECT_EQ(rgp.file.calibrations.count, 2u);
        if (rgp.file.calibrations.count != 2)
            return 0;
        rgp_clock_calibration origin = rgp.file.calibrations.items[0];
        auto cpu_ns_of = [&](uint64_t ticks) {
            return origin.cpu_ns + (ticks - origin.gpu_ticks) * 1000000000 / rgp.file.asic.timestamp_hz;
        };
        uint64_t last_ticks = origin.gpu_ticks, last_cpu_ns = origin.cpu_ns;
        for (const rgp_queue_event &event : items_of(rgp.file.queue_events)) {
            EXPECT_GE(event.cpu_ns, last_cpu_ns);
            last_cpu_ns = event.cpu_ns;
            if (event.type != COMMAND_BUFFER_EVENT && event.type != PRESENT_EVENT)
                continue;
            EXPECT_GE(event.gpu_ticks[0], last_ticks);
            EXPECT_GT(cpu_ns_of(event.gpu_ticks[0]), event.cpu_ns) << "work began before it was submitted";
            EXPECT_LT(cpu_ns_of(event.gpu_ticks[0]), event.cpu_ns + 60000000000);
            last_ticks = event.gpu_ticks[event.type == COMMAND_BUFFER_EVENT];
            EXPECT_EQ(last_ticks > event.gpu_ticks[0], event.type == COMMAND_BUFFER_EVENT);
        }
        return queue_events(rgp, COMMAND_BUFFER_EVENT).size();
    }
};

TEST_F(Lavapipe, VkcubeGivesOrderedTimes)
{
    capture_validated(VKCUBE, {"FRAMES=5-7"});
    EXPECT_EQ(expect_ordered_times(), 3u);
    EXPECT_EQ(summary("/queues/0/presents"), "3");
    EXPECT_EQ(summary("/queues/0/signals"), "3");
    EXPECT_EQ(summary("/queues/0/waits"), "6");
    EXPECT_EQ(summary("/device/simulated"), "false");
    expect_valid_summary();
}

TEST_F(Lavapipe, TheLayerWorksBelowAnother)
{
    capture_validated(VKCUBE, {"FRAMES=5"}, false);
    EXPECT_EQ(expect_ordered_times(), 1u);
}

TEST_F(Lavapipe, AVulkan10ProgramFromItsFirstFrame)
{
    capture_validated(TRIANGLE + Words{"--devices", "2"}, {"FRAMES=1"});
    EXPECT_EQ(expect_ordered_times(), 1u);
}

TEST_F(Lavapipe, ManySubmitsOfTheSecondForm)
{
    capture_validated(DRAWS + Words{"--submit2", "--draws", "200", "--submits", "200", "--frames", "3"}, {"FRAMES=2"});
    EXPECT_EQ(expect_ordered_times(), 200u);
}

TEST_F(Lavapipe, ASuspendedPass)
{
    capture_validated(DRAWS + Words{"--dynamic-rendering"}, {"FRAMES=5"});
    EXPECT_EQ(expect_ordered_times(), 1u);
}

TEST_F(Lavapipe, ADeviceGroupSubmitWithNoHostQueryReset)
{
    capture_validated(COMPUTE + Words{"--device-group"}, {"SUBMITS=3-6"});
    EXPECT_EQ(expect_ordered_times(), 4u);
}
