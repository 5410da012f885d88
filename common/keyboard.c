#include "common/keyboard.h"

void key_roles_note(struct key_roles *roles, struct chord chord, uint32_t keycode, uint32_t keysym, bool is_first)
{
    if (keycode >= KEYCODES)
        return;
    if (is_first)
        roles->modifiers[keycode] = chord_modifier_of(keysym);
    roles->is_chord_key[keycode] |= keysym == chord.keysym;
}

/* Modifiers come from the events themselves: by the time that we could ask the server, a tap is over. */
bool keyboard_change(struct keyboard *keyboard, struct chord chord, uint32_t keycode, bool down)
{
    if (keycode >= KEYCODES || keyboard->down[keycode] == down)
        return false;
    keyboard->down[keycode] = down;
    if (!down || !keyboard->roles.is_chord_key[keycode])
        return false;
    uint32_t modifiers = 0;
    for (uint32_t key = 0; key < KEYCODES; key++)
        modifiers |= keyboard->down[key] ? keyboard->roles.modifiers[key] : 0;
    return modifiers == chord.modifiers;
}
