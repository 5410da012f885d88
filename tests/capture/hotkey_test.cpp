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

class Hotkey : public LayerTest
{
  protected:
    ~Hotkey() override
    {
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

    /* Returns the number of captures. Each frame is far longer than a tap. */
    size_t captures_after(const Words &settings, const std::function<void()> &typing) const
    {
        process program = scratch.start(TRIANGLE + Words{"--frames", "14", "--frame-ms", "150"},
                                        on_lavapipe() + layer(settings + Words{"LOG=debug"}));
        EXPECT_TRUE(process_wait_for_text(program.out_fd, "ready"));
        EXPECT_TRUE(process_wait_for_text(program.err_fd, "listening for the hotkey"));
        typing();
        Outcome outcome = Scratch::wait(program);
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        return rgp_files().size();
    }

    xcb_connection_t *connection = xcb_connect(display.name.c_str(), nullptr);
};

TEST_F(Hotkey, ATapShorterThanAFrameCapturesOnce)
{
    EXPECT_EQ(captures_after({}, [&] { tap({KEY_RIGHT_CTRL, KEY_ALT, KEY_C}); }), 1u);
    EXPECT_EQ(summary("/queues/0/presents"), "1");
}

TEST_F(Hotkey, AKeyThatIsHeldCapturesOnce)
{
    auto hold = [&] {
        send(XCB_KEY_PRESS, KEY_F9);
        usleep(1200000);
        send(XCB_KEY_RELEASE, KEY_F9);
    };
    EXPECT_EQ(captures_after({"HOTKEY= f9\r"}, hold), 1u);
}

TEST_F(Hotkey, ShiftWithADigit)
{
    EXPECT_EQ(captures_after({"HOTKEY=shift + 1"}, [&] { tap({KEY_SHIFT, KEY_1}); }), 1u);
}

TEST_F(Hotkey, OtherChordsDoNothing)
{
    auto near_misses = [&] {
        tap({KEY_CTRL, KEY_C});
        tap({KEY_CTRL, KEY_ALT, KEY_SHIFT, KEY_C});
        tap({KEY_CTRL, KEY_ALT, KEY_1});
    };
    EXPECT_EQ(captures_after({}, near_misses), 0u);
}

TEST_F(Hotkey, KeysForAnotherWindowDoNothing)
{
    auto elsewhere = [&] {
        send(XCB_MOTION_NOTIFY, 0, 1);
        tap({KEY_CTRL, KEY_ALT, KEY_C});
    };
    EXPECT_EQ(captures_after({}, elsewhere), 0u);
}
