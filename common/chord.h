/* A key with modifiers, such as Ctrl+Alt+C. Keys are X keysyms, which Wayland uses too. */
#pragma once

#include "common/problem.h"

#include <stdint.h>

enum chord_modifier {
    CHORD_CTRL = 1,
    CHORD_ALT = 2,
    CHORD_SHIFT = 4,
    CHORD_SUPER = 8,
};

struct chord {
    uint32_t keysym; /* 0: no hotkey. Letters are lower case. */
    uint32_t modifiers;
};

/* Cuts `text` up. */
bool chord_parse(struct chord *chord, char *text, struct problem *problem);

/* 0 for a key that is no modifier. */
uint32_t chord_modifier_of(uint32_t keysym);
