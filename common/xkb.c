#include "common/xkb.h"

#include "common/library.h"

#include <string.h>
#include <xkbcommon/xkbcommon.h>

#define XKB_CALLS(X)                  \
    X(xkb_context_new)                \
    X(xkb_context_unref)              \
    X(xkb_keymap_new_from_buffer)     \
    X(xkb_keymap_unref)               \
    X(xkb_keymap_num_layouts_for_key) \
    X(xkb_keymap_num_levels_for_key)  \
    X(xkb_keymap_key_get_syms_by_level)

struct xkb {
    XKB_CALLS(LIBRARY_POINTER)
};

static bool load(struct xkb *calls, struct problem *problem)
{
    return LIBRARY_LOAD(calls, XKB_CALLS, "libxkbcommon.so.0", 0) ||
           problem_set(problem, "libxkbcommon.so.0 is not installed");
}

bool xkb_is_installed(struct problem *problem)
{
    return load(&(struct xkb){0}, problem);
}

static void note_key(const struct xkb *xkb, struct xkb_keymap *keymap, struct key_roles *roles, struct chord chord,
                     xkb_keycode_t key)
{
    for (xkb_layout_index_t layout = 0; layout < xkb->xkb_keymap_num_layouts_for_key(keymap, key); layout++)
        for (xkb_level_index_t level = 0; level < xkb->xkb_keymap_num_levels_for_key(keymap, key, layout); level++) {
            const xkb_keysym_t *symbols;
            if (xkb->xkb_keymap_key_get_syms_by_level(keymap, key, layout, level, &symbols) > 0)
                key_roles_note(roles, chord, key, symbols[0], !layout && !level);
        }
}

bool xkb_read_roles(struct key_roles *roles, struct chord chord, const char *text, size_t size_bytes,
                    struct problem *problem)
{
    struct xkb xkb;
    *roles = (struct key_roles){0};
    if (!load(&xkb, problem))
        return false;
    struct xkb_context *context = xkb.xkb_context_new(XKB_CONTEXT_NO_DEFAULT_INCLUDES);
    struct xkb_keymap *keymap =
        context ? xkb.xkb_keymap_new_from_buffer(context, text, strnlen(text, size_bytes), XKB_KEYMAP_FORMAT_TEXT_V1, 0)
                : NULL;
    for (xkb_keycode_t key = 0; keymap && key < KEYCODES; key++)
        note_key(&xkb, keymap, roles, chord, key);
    xkb.xkb_keymap_unref(keymap);
    xkb.xkb_context_unref(context);
    return keymap || problem_set(problem, "the compositor's keymap cannot be read");
}
