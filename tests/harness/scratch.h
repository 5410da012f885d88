/* Folders that last for one test. */
#pragma once

char *scratch_create(void);
void scratch_destroy(char *path);
