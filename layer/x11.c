#include "layer/x11.h"

#include <dlfcn.h>
#include <stdlib.h>

#define MAX_WINDOW_DEPTH 64

static bool load(struct x11 *x11)
{
    /* It depends on libxcb, so it serves every name. It stays loaded, as the program's own libxcb may have met it. */
    void *library = dlopen("libxcb-xinput.so.0", RTLD_NOW | RTLD_NODELETE);
    if (!library)
        return false;
    bool whole = true;
#define XCB_RESOLVE(name) whole &= (x11->name = dlsym(library, #name)) != NULL;
    XCB_CALLS(XCB_RESOLVE)
    dlclose(library);
    return whole;
}

bool x11_init(struct x11 *x11, struct problem *problem)
{
    *x11 = (struct x11){0};
    if (!load(x11))
        return problem_set(problem, "libxcb-xinput.so.0 is not installed");
    x11->connection = x11->xcb_connect(NULL, NULL);
    if (x11->xcb_connection_has_error(x11->connection))
        return problem_set(problem, "the X server that DISPLAY names does not answer");
    x11->root = x11->xcb_setup_roots_iterator(x11->xcb_get_setup(x11->connection)).data->root;

    /* From version 2.1, raw events arrive even while the program grabs the keyboard. */
    xcb_input_xi_query_version_reply_t *version = x11->xcb_input_xi_query_version_reply(
        x11->connection, x11->xcb_input_xi_query_version(x11->connection, 2, 1), NULL);
    bool has_raw_events = version && version->major_version >= 2;
    free(version);
    if (!has_raw_events)
        return problem_set(problem, "the X server lacks XInput 2");

    struct {
        xcb_input_event_mask_t header;
        uint32_t mask;
    } wanted = {
        {XCB_INPUT_DEVICE_ALL_MASTER, 1},
        XCB_INPUT_XI_EVENT_MASK_RAW_KEY_PRESS | XCB_INPUT_XI_EVENT_MASK_RAW_KEY_RELEASE,
    };
    x11->xcb_input_xi_select_events(x11->connection, x11->root, 1, &wanted.header);
    x11_read_keymap(x11);
    return true;
}

void x11_finish(struct x11 *x11)
{
    free(x11->keymap);
    if (x11->connection)
        x11->xcb_disconnect(x11->connection);
}

void x11_read_keymap(struct x11 *x11)
{
    const xcb_setup_t *setup = x11->xcb_get_setup(x11->connection);
    free(x11->keymap);
    x11->keymap = x11->xcb_get_keyboard_mapping_reply(
        x11->connection,
        x11->xcb_get_keyboard_mapping(x11->connection, setup->min_keycode, setup->max_keycode - setup->min_keycode + 1),
        NULL);
}

const xcb_keysym_t *x11_symbols_of(const struct x11 *x11, uint32_t keycode, unsigned *count)
{
    const xcb_setup_t *setup = x11->xcb_get_setup(x11->connection);
    *count = 0;
    if (!x11->keymap || !setup || keycode < setup->min_keycode || keycode > setup->max_keycode)
        return NULL;
    *count = x11->keymap->keysyms_per_keycode;
    return x11->xcb_get_keyboard_mapping_keysyms(x11->keymap) + (keycode - setup->min_keycode) * *count;
}

static xcb_window_t window_under_pointer(const struct x11 *x11)
{
    xcb_window_t window = x11->root;
    for (unsigned depth = 0; depth < MAX_WINDOW_DEPTH; depth++) {
        xcb_query_pointer_reply_t *pointer =
            x11->xcb_query_pointer_reply(x11->connection, x11->xcb_query_pointer(x11->connection, window), NULL);
        xcb_window_t child = pointer ? pointer->child : XCB_NONE;
        free(pointer);
        if (!child)
            break;
        window = child;
    }
    return window;
}

static bool is_within(const struct x11 *x11, xcb_window_t window, xcb_window_t outer)
{
    for (unsigned depth = 0; window && window != x11->root && depth < MAX_WINDOW_DEPTH; depth++) {
        if (window == outer)
            return true;
        xcb_query_tree_reply_t *tree =
            x11->xcb_query_tree_reply(x11->connection, x11->xcb_query_tree(x11->connection, window), NULL);
        window = tree ? tree->parent : XCB_NONE;
        free(tree);
    }
    return false;
}

bool x11_has_focus(const struct x11 *x11, xcb_window_t window)
{
    xcb_get_input_focus_reply_t *reply =
        x11->xcb_get_input_focus_reply(x11->connection, x11->xcb_get_input_focus(x11->connection), NULL);
    xcb_window_t focus = reply ? reply->focus : XCB_NONE;
    free(reply);
    /* With no window manager the focus follows the pointer. */
    if (focus == XCB_INPUT_FOCUS_POINTER_ROOT || focus == x11->root)
        focus = window_under_pointer(x11);
    return is_within(x11, focus, window) || is_within(x11, window, focus);
}
