/* vk_layer_settings.txt, through which Vulkan Configurator gives every layer its settings. */
#pragma once

#include "common/settings.h"

/* Offers the lines for this layer. False if there is no such file. */
bool settings_read_file(struct settings *settings, const char *path);

/* Reads the file that Khronos's layers would read. */
void settings_find_file(struct settings *settings);
