/* A small X11 window and its surface. */
#pragma once

#include "test_apps/device.h"

#include <xcb/xcb.h>

#define WINDOW_SIDE_PIXELS 64
#define WINDOW_AREA ((VkRect2D){.extent = {WINDOW_SIDE_PIXELS, WINDOW_SIDE_PIXELS}})

struct window {
    xcb_connection_t *connection;
    VkSurfaceKHR surface;
};

void window_init(struct window *window, const struct device *device);
void window_finish(struct window *window, const struct device *device);
