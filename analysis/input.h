/* A capture on disk: an .rgp file with the summary that lies beside it, or a raw token stream with its code. */
#pragma once

#include "rgp/reader.h"

#include <json-c/json.h>

#define MAX_CODE_FILES 256

/* What a raw stream cannot tell. Zeroed, it takes only .rgp files. */
struct raw_options {
    const char *chip;
    const char *code_paths[MAX_CODE_FILES];
    size_t code_count;
};

struct mapped_file {
    const char *path;
    void *data;
    size_t size_bytes;
};

struct input {
    struct mapped_file mapped;
    struct rgp_file file; /* A raw stream is given as a file that has one stream and nothing else. */
    json_object *summary; /* NULL for the files of other tools. */
    bool is_raw, summary_is_left_out;
    char isa[16]; /* Such as "gfx1100". Empty if it is not known. */
    ARRAY(struct mapped_file) code_files;
};

/* `raw` may be NULL. The paths must outlive the input. Call input_finish whatever the result. */
bool input_init(struct input *input, const char *path, const struct raw_options *raw, struct problem *problem);
void input_finish(struct input *input);

/* The text at a JSON pointer such as "/device/name", or "" if there is none. */
const char *input_summary_text(const struct input *input, const char *pointer);

/* Only a regular file, so that a pipe is refused rather than waited on. Call mapped_file_finish whatever the result. */
bool mapped_file_init(struct mapped_file *file, const char *path, struct problem *problem);
void mapped_file_finish(struct mapped_file *file);
