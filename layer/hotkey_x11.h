/* The hotkey under X11: raw key events on a connection and a thread of our own, so that a frame pays nothing. */
#pragma once

#include "layer/watcher.h"

bool hotkey_x11_start(struct watcher *watcher);
