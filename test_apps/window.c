#include "test_apps/window.h"

#include "test_apps/check.h"

#include <vulkan/vulkan_xcb.h>

static xcb_window_t open_window(xcb_connection_t *connection, int screen_number)
{
    xcb_screen_iterator_t screens = xcb_setup_roots_iterator(xcb_get_setup(connection));
    for (int i = 0; i < screen_number; i++)
        xcb_screen_next(&screens);
    const xcb_screen_t *screen = screens.data;

    /* With no window manager the focus follows the pointer, which starts in the middle of the screen. */
    int16_t x = (screen->width_in_pixels - WINDOW_SIDE_PIXELS) / 2;
    int16_t y = (screen->height_in_pixels - WINDOW_SIDE_PIXELS) / 2;
    xcb_window_t id = xcb_generate_id(connection);
    xcb_create_window(connection, XCB_COPY_FROM_PARENT, id, screen->root, x, y, WINDOW_SIDE_PIXELS, WINDOW_SIDE_PIXELS,
                      0, XCB_WINDOW_CLASS_INPUT_OUTPUT, screen->root_visual, 0, NULL);
    xcb_map_window(connection, id);
    xcb_flush(connection);
    return id;
}

void window_init(struct window *window, const struct device *device)
{
    int screen_number;
    window->connection = xcb_connect(NULL, &screen_number);
    if (xcb_connection_has_error(window->connection))
        fail("xcb_connect failed: DISPLAY must name an X server");

    VkXcbSurfaceCreateInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_XCB_SURFACE_CREATE_INFO_KHR,
        .connection = window->connection,
        .window = open_window(window->connection, screen_number),
    };
    VK_CHECK(vkCreateXcbSurfaceKHR, device->instance, &info, NULL, &window->surface);

    VkBool32 supported;
    VK_CHECK(vkGetPhysicalDeviceSurfaceSupportKHR, device->physical, device->queues[QUEUE_MAIN].family, window->surface,
             &supported);
    if (!supported)
        fail("the GPU cannot present to this X server");
}

void window_finish(struct window *window, const struct device *device)
{
    vkDestroySurfaceKHR(device->instance, window->surface, NULL);
    xcb_disconnect(window->connection);
}
