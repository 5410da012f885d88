/* The names by which users know programs. */
#pragma once

#include <stdbool.h>

/* The last part, after either kind of slash: under Wine a program's path has backslashes. */
const char *process_name_in(const char *path);

/* Folders, letter case and ".exe" do not count. */
bool process_name_matches(const char *a, const char *b);
