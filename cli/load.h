/* How every reading command opens its file: errors and progress go to standard error. */
#pragma once

#include "analysis/load.h"

/* For a command's table of options and its help. */
// clang-format off
#define RAW_OPTIONS {"chip", required_argument, NULL, 'C'}, {"code", required_argument, NULL, 'E'}
// clang-format on
#define RAW_OPTIONS_HELP                                                           \
    "  --chip CHIP      the chip that wrote a raw token stream, such as gfx1100\n" \
    "  --code FILE.elf  a code object that ran in a raw stream; may be repeated\n"

/* Takes what next_option gave. False for an option that is not one of RAW_OPTIONS, or once it has printed an error. */
bool take_raw_option(struct raw_options *raw, int option);

struct reading_options {
    struct raw_options raw;
    bool as_json, wants_help;
};

/* --json and RAW_OPTIONS, as far as --help. False once it has printed an error. */
bool parse_reading_options(struct reading_options *given, int argc, char **argv);

/* `raw` may be NULL, which takes only .rgp files. Call model_finish whatever the result. */
bool load_capture(struct model *model, const char *path, const struct raw_options *raw, unsigned tables);

/* The same in two steps, for a command that also reads the input. Call input_finish whatever the result. */
bool open_input(struct input *input, const char *path, const struct raw_options *raw);
bool load_input(struct model *model, const struct input *input, unsigned tables);
