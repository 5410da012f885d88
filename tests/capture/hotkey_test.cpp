#include "tests/capture/layer_test.h"

#include <xcb/xcb.h>
#include <xcb/xtest.h>

/* The keycodes of Xvfb's default map. */
enum : uint8_t {
    KEY_1 = 10,
    KEY_CTRL = 37,
    KEY_SHIFT = 50,
    KEY_C = 54,
    KEY_ALT = 64,
    KEY_F9 = 75,
    KEY_RIGHT_CTRL = 105,
};

/* For Wayland, Weston runs in a window of the X server, so that the same physical keys reach both. */
class Hotkey : public LayerTest, public testing::WithParamInterface<std::string>
{
  protected:
    ~Hotkey() override
    {
        if (compositor.pid) {
            kill(compositor.pid, SIGTERM);
            Scratch::wait(compositor);
        }
        xcb_disconnect(connection);
    }

    void send(uint8_t type, uint8_t key, int16_t x = 0) const
    {
        free(xcb_request_check(connection, xcb_test_fake_input_checked(connection, type, key, 0, XCB_NONE, x, x, 0)));
    }

    void tap(const std::vector<uint8_t> &keys) const
    {
        for (uint8_t key : keys)
            send(XCB_KEY_PRESS, key);
        for (uint8_t key : keys)
            send(XCB_KEY_RELEASE, key);
    }

    /* Weston's window reaches from the corner to just past the pointer. */
    process start_on_weston(const std::string &backend, const Words &env, const std::string &frames)
    {
        Words place{"XDG_RUNTIME_DIR=" + scratch.path(), "WAYLAND_DISPLAY=socket"};
        compositor = scratch.start({"weston", "--no-config", "--use-pixman", "--socket=socket", "--width=330",
                                    "--height=330", "--backend=" + backend + "-backend.so"},
                                   place + Words{"DISPLAY=" + display.name});
        /* It loads the shell once its socket is open. */
        EXPECT_TRUE(process_wait_for_text(compositor.err_fd, "desktop-shell.so"));
        return scratch.start({"vkcube-wayland", "--c", frames, "--width", "64", "--height", "64"},
                             on_lavapipe() + place + env + Words{"DISPLAY="});
    }

    /* Returns the number of captures. A tap takes far less than a frame. */
    size_t captures_after(const Words &settings, const std::function<void()> &typing)
    {
        Words env = layer(settings + Words{"LOG=debug"});
        process program =
            GetParam() == "x11"
                ? scratch.start(TRIANGLE + Words{"--frames", "100000", "--frame-ms", "50"}, on_lavapipe() + env)
                : start_on_weston("x11", env + Words{"WAYLAND_DEBUG=client"}, "100000");
        EXPECT_TRUE(process_wait_for_text(program.err_fd, "listening for the hotkey"));
        EXPECT_TRUE(GetParam() == "x11" ? process_wait_for_text(program.out_fd, "ready")
                                        : process_wait_for_text(program.err_fd, ".modifiers("));
        typing();
        /* Requests are served in order, and each of these outlasts several frames. */
        for (int i = 0; i < 2; i++)
            EXPECT_EQ(scratch.run({BIN_DIR "/sqtt", "trigger", std::to_string(program.pid), "--frames", "4"}).status,
                      15);
        kill(program.pid, SIGKILL);
        EXPECT_THAT(Scratch::wait(program).err, testing::Not(HasSubstr("skipped")));
        return rgp_files().size() - 2;
    }

    xcb_connection_t *connection = xcb_connect(display.name.c_str(), nullptr);
    process compositor{};
};

INSTANTIATE_TEST_SUITE_P(Under, Hotkey, testing::Values("x11", "wayland"), [](const auto &info) { return info.param; });

TEST_P(Hotkey, ATapShorterThanAFrameCapturesOnce)
{
    EXPECT_EQ(captures_after({}, [&] { tap({KEY_RIGHT_CTRL, KEY_ALT, KEY_C}); }), 1u);
    std::multiset<std::string> presents;
    for (const char *name : {"capture", "capture_2", "capture_3"})
        presents.insert(summary("/queues/0/presents", name));
    EXPECT_THAT(presents, ElementsAre("1", "4", "4"));
}

TEST_P(Hotkey, AKeyThatIsHeldCapturesOnce)
{
    auto hold = [&] {
        send(XCB_KEY_PRESS, KEY_F9);
        usleep(1200000);
        send(XCB_KEY_RELEASE, KEY_F9);
    };
    EXPECT_EQ(captures_after({"HOTKEY= f9\r"}, hold), 1u);
}

TEST_P(Hotkey, ShiftWithADigit)
{
    EXPECT_EQ(captures_after({"HOTKEY=shift + 1"}, [&] { tap({KEY_SHIFT, KEY_1}); }), 1u);
}

TEST_P(Hotkey, OtherChordsDoNothing)
{
    auto near_misses = [&] {
        tap({KEY_CTRL, KEY_C});
        tap({KEY_CTRL, KEY_ALT, KEY_SHIFT, KEY_C});
        tap({KEY_CTRL, KEY_ALT, KEY_1});
    };
    EXPECT_EQ(captures_after({}, near_misses), 0u);
}

TEST_P(Hotkey, KeysForAnotherWindowDoNothing)
{
    auto elsewhere = [&] {
        send(XCB_MOTION_NOTIFY, 0, 600);
        tap({KEY_CTRL, KEY_ALT, KEY_C});
    };
    EXPECT_EQ(captures_after({}, elsewhere), 0u);
}

class WaylandHotkey : public Hotkey
{
};

TEST_F(WaylandHotkey, ACompositorWithNoKeyboardIsAnnouncedAndTheProgramEndsAsUsual)
{
    Outcome outcome = Scratch::wait(start_on_weston("headless", layer({}), "20"));
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(messages(outcome),
                ElementsAre(HasSubstr("the Wayland compositor has no keyboard; use `sqtt trigger`")));
}

TEST_F(WaylandHotkey, OurKeyboardIsGivenBackWithTheSurface)
{
    Outcome outcome = Scratch::wait(start_on_weston("x11", layer({}) + Words{"WAYLAND_DEBUG=client"}, "20"));
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(messages(outcome), IsEmpty());
    EXPECT_THAT(outcome.err, testing::ContainsRegex("wl_keyboard.[0-9]+\\.release"));
}
