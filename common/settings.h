/* Every setting, in one table that serves the layer's parser and the command's options and help. */
#pragma once

#include "common/chord.h"
#include "common/name_template.h"
#include "common/ranges.h"

#include <limits.h>

#define SETTING_PREFIX "VK_SQTT_CAPTURE_"
#define LAYER_NAME "VK_LAYER_sqtt_capture"
#define DISABLE_VARIABLE SETTING_PREFIX "DISABLE"

enum detail {
    DETAIL_INSTRUCTIONS,
    DETAIL_WAVES,
    DETAIL_TIMING,
};
extern const char *const detail_names[];

enum clocks {
    CLOCKS_PEAK,
    CLOCKS_STANDARD,
};

struct settings {
    range_list ranges[UNIT_COUNT];
    struct chord hotkey;
    bool hotkey_given;
    bool always_armed;
    char output_dir[PATH_MAX];
    char output_name[OUTPUT_NAME_MAX + 1];
    unsigned detail; /* enum detail */
    uint32_t buffer_mib;
    unsigned clocks;    /* enum clocks */
    unsigned log_level; /* enum log_level */
    ARRAY(struct problem) mistakes;
};

struct setting {
    const char *name;
    const char *form;
    const char *standard; /* The value when none is given. */
    const char *cautious; /* The value in place of a bad one, where the standard one would widen a capture. */
    const char *help;
    bool (*parse)(struct settings *settings, char *text, struct problem *problem);
};

extern const struct setting setting_table[];
extern const size_t setting_count;

/* In any letter case. NULL if there is none. */
const struct setting *setting_named(const char *name);

void settings_init(struct settings *settings);
void settings_finish(struct settings *settings);

/* An empty value means the standard one. After a bad value the settings still hold a usable, cautious one. */
bool settings_set(struct settings *settings, const struct setting *setting, const char *value, struct problem *problem);

/* Applies every variable with our prefix, and adds the bad and the unknown ones to `mistakes`. */
void settings_read_environment(struct settings *settings, char *const *environment);
