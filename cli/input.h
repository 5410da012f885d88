/* A capture on disk: the .rgp file, and its summary if one lies beside it. */
#pragma once

#include "rgp/reader.h"

#include <json-c/json.h>

struct input {
    void *data;
    size_t size_bytes;
    struct rgp_file file;
    json_object *summary; /* NULL for RADV's files. */
};

/* Prints what is wrong with the file. Call input_finish whatever the result. */
bool input_init(struct input *input, const char *path);
void input_finish(struct input *input);

/* The text at a JSON pointer such as "/device/name", or "" if there is none. */
const char *input_summary_text(const struct input *input, const char *pointer);
