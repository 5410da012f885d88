/* vk_layer_settings.txt, through which Vulkan Configurator gives every layer its settings. */
#pragma once

#include "common/settings.h"

/* Offers the lines for this layer. False if there is no such file. It must be this user's or root's, unless
 * `from_anyone`. */
bool settings_read_file(struct settings *settings, const char *path, bool from_anyone);

/* Reads the file that Khronos's layers would read. */
void settings_find_file(struct settings *settings);
