/* The hotkey under Wayland. A compositor sends keys only to the connection that has the focus, so we keep a keyboard
 * and an event queue on the program's. We never read its socket: the program and the driver do, which fills our queue.
 * The caller keeps these calls apart. */
#pragma once

#include <stdbool.h>

struct wl_display;

bool hotkey_wayland_start(struct wl_display *display);

/* Handles what has come since the last time. Never waits for the compositor. */
void hotkey_wayland_poll(void);

void hotkey_wayland_stop(bool display_is_alive);
