/* The hotkey under X11: raw key events on a connection and a thread of our own, so that a frame pays nothing. */
#pragma once

/* The body of a watcher. */
void *hotkey_x11_listen(void *argument);
