/* Our own connection to the X server. libxcb is opened at run time, since the program may not use X at all. */
#pragma once

#include "common/keyboard.h"
#include "common/library.h"

#include <xcb/xcb.h>
#include <xcb/xinput.h>

#define XCB_CALLS(X)                    \
    X(xcb_connect)                      \
    X(xcb_disconnect)                   \
    X(xcb_connection_has_error)         \
    X(xcb_get_file_descriptor)          \
    X(xcb_get_setup)                    \
    X(xcb_setup_roots_iterator)         \
    X(xcb_flush)                        \
    X(xcb_poll_for_event)               \
    X(xcb_get_keyboard_mapping)         \
    X(xcb_get_keyboard_mapping_reply)   \
    X(xcb_get_keyboard_mapping_keysyms) \
    X(xcb_get_input_focus)              \
    X(xcb_get_input_focus_reply)        \
    X(xcb_query_pointer)                \
    X(xcb_query_pointer_reply)          \
    X(xcb_query_tree)                   \
    X(xcb_query_tree_reply)             \
    X(xcb_input_xi_query_version)       \
    X(xcb_input_xi_query_version_reply) \
    X(xcb_input_xi_select_events)

struct x11 {
    XCB_CALLS(LIBRARY_POINTER)
    xcb_connection_t *connection;
    xcb_window_t root;
};

/* Connects, and asks for every key event whoever has the focus. Call x11_finish whatever the result. */
bool x11_init(struct x11 *x11, struct problem *problem);
void x11_finish(struct x11 *x11);

void x11_read_roles(const struct x11 *x11, struct key_roles *roles, struct chord chord);

/* Whether keys go to this window, to one inside it or to one that holds it. */
bool x11_has_focus(const struct x11 *x11, xcb_window_t window);
