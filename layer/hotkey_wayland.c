#include "layer/hotkey_wayland.h"

#include "common/clock.h"
#include "common/library.h"
#include "common/log.h"
#include "common/thread.h"
#include "common/xkb.h"
#include "layer/hotkey.h"
#include "layer/process.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <wayland-client.h>

/* The first in which a seat can be released. */
#define SEAT_VERSION 5
#define EVDEV_TO_X_KEYCODE 8

#define WAYLAND_SYMBOLS(X)                    \
    X(wl_display_create_queue)                \
    X(wl_display_dispatch_queue_pending)      \
    X(wl_event_queue_destroy)                 \
    X(wl_proxy_create_wrapper)                \
    X(wl_proxy_wrapper_destroy)               \
    X(wl_proxy_set_queue)                     \
    X(wl_proxy_add_listener)                  \
    X(wl_proxy_get_version)                   \
    X(wl_proxy_marshal)                       \
    X(wl_proxy_marshal_constructor)           \
    X(wl_proxy_marshal_constructor_versioned) \
    X(wl_proxy_destroy)                       \
    X(wl_callback_interface)                  \
    X(wl_registry_interface)                  \
    X(wl_seat_interface)                      \
    X(wl_keyboard_interface)

/* Compiling a keymap would cost a frame some milliseconds, so a thread does it. */
struct keymap {
    pthread_t thread;
    char *text;
    size_t size_bytes;
    struct key_roles roles;
};

static struct {
    WAYLAND_SYMBOLS(LIBRARY_POINTER)
} wl;

static struct {
    struct wl_display *display;
    struct wl_event_queue *queue;
    struct wl_proxy *wrapper, *registry, *callback, *seat, *keyboard;
    uint32_t seat_name;
    unsigned round_trips;
    struct keymap *coming_keymap;
    struct keyboard keys;
} ours;

static struct wl_proxy *listen_to(struct wl_proxy *proxy, const void *listener)
{
    if (proxy)
        wl.wl_proxy_add_listener(proxy, (void (**)(void))listener, NULL);
    return proxy;
}

static struct wl_proxy *create(struct wl_proxy *parent, uint32_t request, const struct wl_interface *interface,
                               const void *listener)
{
    return listen_to(wl.wl_proxy_marshal_constructor(parent, request, interface, NULL), listener);
}

static void destroy(struct wl_proxy **proxy)
{
    if (*proxy)
        wl.wl_proxy_destroy(*proxy);
    *proxy = NULL;
}

static void release(struct wl_proxy **proxy, uint32_t request, uint32_t since_version)
{
    if (*proxy && wl.wl_proxy_get_version(*proxy) >= since_version)
        wl.wl_proxy_marshal(*proxy, request);
    destroy(proxy);
}

static void release_keyboard(void)
{
    release(&ours.keyboard, WL_KEYBOARD_RELEASE, WL_KEYBOARD_RELEASE_SINCE_VERSION);
}

static void release_seat(void)
{
    release_keyboard();
    release(&ours.seat, WL_SEAT_RELEASE, WL_SEAT_RELEASE_SINCE_VERSION);
}

static void *compile_keymap(void *argument)
{
    struct keymap *keymap = argument;
    struct problem problem;
    if (xkb_read_roles(&keymap->roles, process_get()->settings.hotkey, keymap->text, keymap->size_bytes, &problem))
        log_line(LOG_DEBUG, "listening for the hotkey");
    else
        hotkey_announce(&problem);
    munmap(keymap->text, keymap->size_bytes);
    return NULL;
}

static void await_keymap(void)
{
    if (ours.coming_keymap && thread_join(ours.coming_keymap->thread, NS_PER_SECOND)) {
        ours.keys.roles = ours.coming_keymap->roles;
        free(ours.coming_keymap);
    }
    ours.coming_keymap = NULL;
}

/* The protocol fixes what each handler is given. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

static void on_keymap(void *data, struct wl_keyboard *keyboard, uint32_t format, int fd, uint32_t size_bytes)
{
    await_keymap();
    char *text = mmap(NULL, size_bytes, PROT_READ, MAP_PRIVATE, fd, 0);
    close(fd);
    struct keymap *keymap = text != MAP_FAILED ? malloc(sizeof(*keymap)) : NULL;
    if (keymap) {
        *keymap = (struct keymap){.text = text, .size_bytes = size_bytes};
        if (thread_start(&keymap->thread, "sqtt-keymap", compile_keymap, keymap)) {
            ours.coming_keymap = keymap;
            return;
        }
    }
    free(keymap);
    if (text != MAP_FAILED)
        munmap(text, size_bytes);
    hotkey_announce(&(struct problem){.reason = "the compositor's keymap cannot be read"});
}

static void on_enter(void *data, struct wl_keyboard *keyboard, uint32_t serial, struct wl_surface *surface,
                     struct wl_array *held)
{
    memset(ours.keys.down, 0, sizeof(ours.keys.down));
    const uint32_t *keys = held->data;
    for (size_t i = 0; i < held->size / sizeof(*keys); i++)
        if (keys[i] < KEYCODES - EVDEV_TO_X_KEYCODE)
            ours.keys.down[keys[i] + EVDEV_TO_X_KEYCODE] = true;
}

static void on_key(void *data, struct wl_keyboard *keyboard, uint32_t serial, uint32_t time, uint32_t key,
                   uint32_t state)
{
    await_keymap();
    if (keyboard_change(&ours.keys, process_get()->settings.hotkey, key + EVDEV_TO_X_KEYCODE,
                        state == WL_KEYBOARD_KEY_STATE_PRESSED))
        hotkey_pressed();
}

/* The library aborts at an event that has no handler. */
static void on_leave(void *data, struct wl_keyboard *keyboard, uint32_t serial, struct wl_surface *surface)
{
}

static void on_modifiers(void *data, struct wl_keyboard *keyboard, uint32_t serial, uint32_t depressed,
                         uint32_t latched, uint32_t locked, uint32_t group)
{
}

static void on_repeat_info(void *data, struct wl_keyboard *keyboard, int32_t rate, int32_t delay)
{
}

static void on_seat_name(void *data, struct wl_seat *seat, const char *name)
{
}

static void on_capabilities(void *data, struct wl_seat *seat, uint32_t capabilities)
{
    static const struct wl_keyboard_listener listener = {on_keymap, on_enter,     on_leave,
                                                         on_key,    on_modifiers, on_repeat_info};
    if (!(capabilities & WL_SEAT_CAPABILITY_KEYBOARD))
        release_keyboard();
    else if (!ours.keyboard)
        ours.keyboard = create(ours.seat, WL_SEAT_GET_KEYBOARD, wl.wl_keyboard_interface, &listener);
}

static void on_global(void *data, struct wl_registry *registry, uint32_t name, const char *interface, uint32_t version)
{
    static const struct wl_seat_listener listener = {on_capabilities, on_seat_name};
    if (ours.seat || strcmp(interface, wl.wl_seat_interface->name) != 0)
        return;
    version = version < SEAT_VERSION ? version : SEAT_VERSION;
    ours.seat_name = name;
    ours.seat =
        listen_to(wl.wl_proxy_marshal_constructor_versioned(ours.registry, WL_REGISTRY_BIND, wl.wl_seat_interface,
                                                            version, name, interface, version, NULL),
                  &listener);
}

static void on_global_remove(void *data, struct wl_registry *registry, uint32_t name)
{
    if (name == ours.seat_name)
        release_seat();
}

static void start_round_trip(void);

/* The first brings the seat, and the second what it can do. */
static void on_round_trip(void *data, struct wl_callback *callback, uint32_t serial)
{
    destroy(&ours.callback);
    if (++ours.round_trips == 1 && ours.seat)
        start_round_trip();
    else if (!ours.keyboard)
        hotkey_announce(&(struct problem){.reason = "the Wayland compositor has no keyboard"});
}

static void start_round_trip(void)
{
    static const struct wl_callback_listener listener = {on_round_trip};
    ours.callback = create(ours.wrapper, WL_DISPLAY_SYNC, wl.wl_callback_interface, &listener);
}

bool hotkey_wayland_start(struct wl_display *display)
{
    static const struct wl_registry_listener listener = {on_global, on_global_remove};
    memset(&ours, 0, sizeof(ours));
    /* Only the copy that made the display may touch it. */
    if (!LIBRARY_LOAD(&wl, WAYLAND_SYMBOLS, "libwayland-client.so.0", RTLD_NOLOAD)) {
        hotkey_announce(&(struct problem){.reason = "the program does not use libwayland-client.so.0"});
        return false;
    }
    ours.display = display;
    ours.queue = wl.wl_display_create_queue(display);
    ours.wrapper = ours.queue ? wl.wl_proxy_create_wrapper(display) : NULL;
    if (ours.wrapper) {
        wl.wl_proxy_set_queue(ours.wrapper, ours.queue);
        ours.registry = create(ours.wrapper, WL_DISPLAY_GET_REGISTRY, wl.wl_registry_interface, &listener);
        start_round_trip();
    }
    if (!ours.registry) {
        hotkey_wayland_stop(true);
        hotkey_announce(&(struct problem){.reason = "out of memory"});
    }
    return ours.registry != NULL;
}

void hotkey_wayland_poll(void)
{
    wl.wl_display_dispatch_queue_pending(ours.display, ours.queue);
}

void hotkey_wayland_stop(bool display_is_alive)
{
    await_keymap();
    if (!display_is_alive)
        return;
    release_seat();
    destroy(&ours.callback);
    destroy(&ours.registry);
    if (ours.wrapper)
        wl.wl_proxy_wrapper_destroy(ours.wrapper);
    if (ours.queue)
        wl.wl_event_queue_destroy(ours.queue);
}
