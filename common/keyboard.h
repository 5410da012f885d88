/* Follows physical keys, to tell when a chord is struck. X11 and Wayland both go through this, with X's key codes. */
#pragma once

#include "common/chord.h"

#define KEYCODES 256

/* What each key is to the chord. */
struct key_roles {
    uint8_t modifiers[KEYCODES];
    bool is_chord_key[KEYCODES];
};

struct keyboard {
    struct key_roles roles;
    bool down[KEYCODES];
};

/* Takes each symbol of a key, in every shift level and layout, so that Shift+1 and Shift+! are one chord. */
void key_roles_note(struct key_roles *roles, struct chord chord, uint32_t keycode, uint32_t keysym, bool is_first);

/* True if this strikes the chord. A key that repeats does not. */
bool keyboard_change(struct keyboard *keyboard, struct chord chord, uint32_t keycode, bool down);
