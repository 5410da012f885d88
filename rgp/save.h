/* Puts captures into the output folder. */
#pragma once

#include "common/capture.h"

/* Creates the folder if it is missing, and tries it. */
bool output_folder_prepare(const char *path, struct problem *problem);

/* Writes the files of each FORMAT and then NAME.json, or for a failed capture only the summary; a failure to write
 * fails the capture. `name` gets that of the .rgp file, or else of the first stream. */
void capture_save(struct capture *capture, char name[NAME_MAX + 1]);
