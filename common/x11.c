#include "common/x11.h"

#include <stdlib.h>

#define MAX_WINDOW_DEPTH 64

bool x11_init(struct x11 *x11, struct problem *problem)
{
    *x11 = (struct x11){0};
    /* It depends on libxcb, so it serves every name. */
    if (!LIBRARY_LOAD(x11, XCB_CALLS, "libxcb-xinput.so.0", 0))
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
    x11->xcb_flush(x11->connection);
    return true;
}

void x11_finish(struct x11 *x11)
{
    if (x11->connection)
        x11->xcb_disconnect(x11->connection);
}

void x11_read_roles(const struct x11 *x11, struct key_roles *roles, struct chord chord)
{
    *roles = (struct key_roles){0};
    const xcb_setup_t *setup = x11->xcb_get_setup(x11->connection);
    if (!setup)
        return;
    unsigned key_count = setup->max_keycode - setup->min_keycode + 1;
    xcb_get_keyboard_mapping_reply_t *keymap = x11->xcb_get_keyboard_mapping_reply(
        x11->connection, x11->xcb_get_keyboard_mapping(x11->connection, setup->min_keycode, key_count), NULL);
    if (!keymap)
        return;
    const xcb_keysym_t *symbols = x11->xcb_get_keyboard_mapping_keysyms(keymap);
    for (unsigned key = 0; key < key_count; key++)
        for (unsigned level = 0; level < keymap->keysyms_per_keycode; level++)
            key_roles_note(roles, chord, setup->min_keycode + key, *symbols++, level == 0);
    free(keymap);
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
