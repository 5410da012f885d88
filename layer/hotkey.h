/* Turns presses of the hotkey into requests, while the program has a window. No short tap is missed. */
#pragma once

#include "common/problem.h"

#include <stddef.h>
#include <stdint.h>

/* It has an X window or a Wayland display. `owner` is the surface's instance. */
struct window {
    const void *owner;
    uint64_t surface;
    uint32_t x11_id;
    struct wl_display *wayland_display;
};

void hotkey_add_window(struct window window);

/* With a `surface` of 0, all of the owner's. */
void hotkey_remove_windows(const void *owner, uint64_t surface);

/* After each frame. */
void hotkey_poll(void);

/* For a program that presents, and for a device that cannot: each says once if there is nothing to listen on. */
void hotkey_check_window(void);
void hotkey_check_display(void);

/* For the two listeners, from any thread. */
void hotkey_pressed(void);
void hotkey_announce(const struct problem *obstacle);
uint32_t hotkey_x11_window(size_t index); /* 0 past the last. */
