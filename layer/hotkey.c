#include "layer/hotkey.h"

#include "common/clock.h"
#include "common/log.h"
#include "layer/process.h"
#include "layer/worker.h"
#include "layer/x11.h"

#include <poll.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#define KEYCODES 256

struct window {
    const void *owner;
    uint64_t surface;
    xcb_window_t id;
};

/* `listener_lock` is held across starting and stopping the thread, which takes only `windows_lock`. */
static pthread_mutex_t listener_lock = PTHREAD_MUTEX_INITIALIZER, windows_lock = PTHREAD_MUTEX_INITIALIZER;
static ARRAY(struct window) windows;
static pthread_t listener;
static int stop_fd = -1;
static atomic_bool pressed, had_window;

static void announce(struct problem *problem)
{
    static atomic_flag announced = ATOMIC_FLAG_INIT;
    const struct settings *settings = &process_get()->settings;
    /* A harness that names its frames is not waiting for a key. */
    bool other_trigger = settings->ranges[UNIT_FRAME].count || settings->ranges[UNIT_SUBMIT].count;
    if (!other_trigger)
        problem_advise(problem, "set " SETTING_PREFIX "FRAMES instead");
    if (!atomic_flag_test_and_set(&announced))
        log_problem(other_trigger && !settings_given(settings, "HOTKEY") ? LOG_DEBUG : LOG_WARNING,
                    "the hotkey cannot work", problem);
}

static bool program_has_focus(const struct x11 *x11)
{
    for (size_t i = 0;; i++) {
        pthread_mutex_lock(&windows_lock);
        xcb_window_t window = i < windows.count ? windows.items[i].id : XCB_NONE;
        pthread_mutex_unlock(&windows_lock);
        if (!window)
            return false;
        if (x11_has_focus(x11, window))
            return true;
    }
}

/* Modifiers come from the events themselves: by the time that we could ask the server, a tap is over. */
static bool completes_chord(const struct x11 *x11, const bool down[KEYCODES], uint32_t keycode)
{
    struct chord chord = process_get()->settings.hotkey;
    unsigned count;
    const xcb_keysym_t *symbols = x11_symbols_of(x11, keycode, &count);
    while (count && symbols[count - 1] != chord.keysym)
        count--;
    if (!count)
        return false;

    uint32_t modifiers = 0;
    for (uint32_t key = 0; key < KEYCODES; key++) {
        symbols = x11_symbols_of(x11, key, &count);
        if (down[key] && count)
            modifiers |= chord_modifier_of(symbols[0]);
    }
    return modifiers == chord.modifiers;
}

static void handle_event(struct x11 *x11, bool down[KEYCODES], const xcb_generic_event_t *event)
{
    if ((event->response_type & 0x7f) == XCB_MAPPING_NOTIFY)
        x11_read_keymap(x11);
    const xcb_input_raw_key_press_event_t *key = (const void *)event;
    if (event->response_type != XCB_GE_GENERIC || key->detail >= KEYCODES)
        return;
    bool repeated = down[key->detail];
    down[key->detail] = key->event_type == XCB_INPUT_RAW_KEY_PRESS;
    if (down[key->detail] && !repeated && completes_chord(x11, down, key->detail) && program_has_focus(x11) &&
        atomic_exchange(&pressed, true))
        log_line(LOG_WARNING, "hotkey press skipped: the one before it is still waiting");
}

static void *listen_for_keys(void *argument)
{
    struct x11 x11;
    struct problem problem;
    if (x11_init(&x11, &problem)) {
        log_line(LOG_DEBUG, "listening for the hotkey");
        bool down[KEYCODES] = {0};
        struct pollfd inputs[] = {{(int)(intptr_t)argument, POLLIN, 0},
                                  {x11.xcb_get_file_descriptor(x11.connection), POLLIN, 0}};
        do {
            for (xcb_generic_event_t *event; (event = x11.xcb_poll_for_event(x11.connection)); free(event))
                handle_event(&x11, down, event);
        } while (!x11.xcb_connection_has_error(x11.connection) && poll(inputs, 2, -1) != 0 && !inputs[0].revents);
    } else {
        announce(&problem);
    }
    x11_finish(&x11);
    return NULL;
}

static bool start_listener(void)
{
    stop_fd = eventfd(0, EFD_CLOEXEC);
    if (stop_fd >= 0 && !thread_start(&listener, "sqtt-hotkey", listen_for_keys, (void *)(intptr_t)stop_fd)) {
        close(stop_fd);
        stop_fd = -1;
    }
    return stop_fd >= 0;
}

void hotkey_add_window(const void *owner, uint64_t surface, uint32_t window)
{
    if (!process_get()->settings.hotkey.keysym)
        return;
    had_window = true;
    pthread_mutex_lock(&listener_lock);
    pthread_mutex_lock(&windows_lock);
    bool added = ARRAY_PUSH(&windows, (struct window){owner, surface, window});
    pthread_mutex_unlock(&windows_lock);
    if (!added || (stop_fd < 0 && !start_listener()))
        announce(&(struct problem){.reason = "its thread cannot be started"});
    pthread_mutex_unlock(&listener_lock);
}

void hotkey_remove_windows(const void *owner, uint64_t surface)
{
    pthread_mutex_lock(&listener_lock);
    pthread_mutex_lock(&windows_lock);
    for (size_t i = windows.count; i--;)
        if (windows.items[i].owner == owner && (!surface || windows.items[i].surface == surface))
            windows.items[i] = windows.items[--windows.count];
    bool none_left = !windows.count;
    pthread_mutex_unlock(&windows_lock);
    if (none_left && stop_fd >= 0) {
        eventfd_write(stop_fd, 1);
        /* A thread that hangs on the server keeps its descriptor, and ends when the server answers. */
        if (thread_join(listener, NS_PER_SECOND))
            close(stop_fd);
        stop_fd = -1;
    }
    pthread_mutex_unlock(&listener_lock);
}

bool hotkey_take(void)
{
    return pressed && atomic_exchange(&pressed, false);
}

void hotkey_check_window(void)
{
    if (process_get()->settings.hotkey.keysym && !had_window)
        announce(&(struct problem){.reason = "the program has no X11 window"});
}
