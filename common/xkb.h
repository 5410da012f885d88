/* Wayland's keymaps, through libxkbcommon, which is opened at run time. */
#pragma once

#include "common/keyboard.h"

#include <stddef.h>

bool xkb_is_installed(struct problem *problem);

/* Takes some milliseconds. */
bool xkb_read_roles(struct key_roles *roles, struct chord chord, const char *keymap, size_t size_bytes,
                    struct problem *problem);
