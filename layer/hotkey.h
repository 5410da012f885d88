/* Listens for the hotkey on a thread of its own, so that a frame pays nothing and no short tap is missed. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The listener runs while the program has a surface on an X window. `owner` is the surface's instance. */
void hotkey_add_window(const void *owner, uint64_t surface, uint32_t window);

/* With a `surface` of 0, all of the owner's. */
void hotkey_remove_windows(const void *owner, uint64_t surface);

/* True once for each press. */
bool hotkey_take(void);

/* For a program that presents: says once if it has no window to listen on. */
void hotkey_check_window(void);
