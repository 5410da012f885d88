#include "layer/hotkey.h"

#include "common/log.h"
#include "layer/hotkey_wayland.h"
#include "layer/hotkey_x11.h"
#include "layer/process.h"
#include "layer/request_queue.h"

#include <stdatomic.h>
#include <stdlib.h>

/* `listener_lock` guards both listeners. X11's thread takes only `windows_lock`; a change to the list takes both. */
static pthread_mutex_t listener_lock = PTHREAD_MUTEX_INITIALIZER, windows_lock = PTHREAD_MUTEX_INITIALIZER;
static ARRAY(struct window) windows;
static struct watcher x11_watcher;
static _Atomic(struct wl_display *) wayland_display;
static atomic_bool had_window;

void hotkey_announce(const struct problem *obstacle)
{
    static const char *const other_triggers[] = {"FRAMES", "SUBMITS", "LABEL", "SLOWER_THAN_MS", "TRIGGER_FILE"};
    static atomic_flag announced = ATOMIC_FLAG_INIT;
    const struct settings *settings = &process_get()->settings;
    /* A harness that has set another trigger is not waiting for a key. */
    bool awaited = true;
    for (size_t i = 0; i < ARRAY_LENGTH(other_triggers); i++)
        awaited = awaited && !settings_given(settings, other_triggers[i]);
    if (settings->hotkey.keysym && !atomic_flag_test_and_set(&announced))
        log_line(awaited || settings_given(settings, "HOTKEY") ? LOG_WARNING : LOG_DEBUG,
                 "the hotkey cannot work: %s; use `sqtt trigger`, or set " SETTING_PREFIX "TRIGGER_FILE",
                 obstacle->reason);
}

void hotkey_pressed(void)
{
    static const struct request_source source = {"a hotkey press", .one_at_a_time = true};
    request_add(&source, (struct trigger_question){UNIT_FRAME, 1}, NULL, -1);
}

uint32_t hotkey_x11_window(size_t index)
{
    uint32_t id = 0;
    pthread_mutex_lock(&windows_lock);
    ARRAY_FOR_EACH (window, &windows)
        if (window->x11_id && index-- == 0)
            id = window->x11_id;
    pthread_mutex_unlock(&windows_lock);
    return id;
}

/* A program has one Wayland connection as a rule, so only one is heard. */
static void match_listeners_to_windows(bool wayland_is_alive)
{
    if (!hotkey_x11_window(0))
        watcher_stop(&x11_watcher);
    else if (!x11_watcher.running && !hotkey_x11_start(&x11_watcher))
        hotkey_announce(&(struct problem){.reason = "its thread cannot be started"});

    struct wl_display *wanted = NULL;
    ARRAY_FOR_EACH (window, &windows)
        if (!wanted || (wayland_display && window->wayland_display == wayland_display))
            wanted = window->wayland_display;
    if (wanted == wayland_display)
        return;
    if (wayland_display)
        hotkey_wayland_stop(wayland_is_alive);
    wayland_display = wanted && hotkey_wayland_start(wanted) ? wanted : NULL;
}

static void forget_after_fork(void)
{
    listener_lock = windows_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    windows.count = 0;
    wayland_display = NULL;
    watcher_forget_after_fork(&x11_watcher);
}

static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget_after_fork);
}

void hotkey_add_window(struct window window)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    had_window = true;
    if (!process_get()->settings.hotkey.keysym)
        return;
    pthread_once(&once, watch_forks);
    pthread_mutex_lock(&listener_lock);
    pthread_mutex_lock(&windows_lock);
    bool added = ARRAY_PUSH(&windows, window);
    pthread_mutex_unlock(&windows_lock);
    if (added)
        match_listeners_to_windows(true);
    else
        hotkey_announce(&(struct problem){.reason = "out of memory"});
    pthread_mutex_unlock(&listener_lock);
}

void hotkey_remove_windows(const void *owner, uint64_t surface)
{
    if (!had_window)
        return;
    pthread_mutex_lock(&listener_lock);
    pthread_mutex_lock(&windows_lock);
    for (size_t i = windows.count; i--;)
        if (windows.items[i].owner == owner && (!surface || windows.items[i].surface == surface))
            windows.items[i] = windows.items[--windows.count];
    pthread_mutex_unlock(&windows_lock);
    /* A program that leaves a surface behind may have closed its display already. */
    match_listeners_to_windows(surface != 0);
    pthread_mutex_unlock(&listener_lock);
}

void hotkey_poll(void)
{
    if (!wayland_display || pthread_mutex_trylock(&listener_lock) != 0)
        return;
    if (wayland_display)
        hotkey_wayland_poll();
    pthread_mutex_unlock(&listener_lock);
}

void hotkey_check_window(void)
{
    if (!had_window)
        hotkey_announce(&(struct problem){.reason = "the program has no X11 or Wayland window"});
}

static bool is_set(const char *variable)
{
    const char *value = getenv(variable);
    return value && *value;
}

void hotkey_check_display(void)
{
    if (!had_window && !is_set("DISPLAY") && !is_set("WAYLAND_DISPLAY"))
        hotkey_announce(&(struct problem){.reason = "there is no display"});
}
