/* The table of settings. After a change, build the target `settings-pages`. */
#include "common/settings.h"

#include <stdio.h>

/* The offsets in an .rgp file have 31 bits. */
#define MAX_BUFFER_MIB 2000

#define FIELD(member) .offset = offsetof(struct settings, member)
#define SWITCH(member) .kind = SETTING_SWITCH, .form = "0|1", FIELD(member)
#define NUMBER(member, from, to) .kind = SETTING_NUMBER, .least = (from), .most = (to), FIELD(member)
#define CHOICE(member, names) .kind = SETTING_CHOICE, .choices = (names), FIELD(member)

const char *const detail_names[] = {"instructions", "waves", "timing", NULL};
static const char *const clocks_names[] = {"peak", "standard", NULL};
static const char *const log_names[] = {"none", "error", "warning", "info", "debug", NULL};

static bool parse_frames(struct settings *settings, char *text, struct problem *problem)
{
    return ranges_parse(&settings->ranges[UNIT_FRAME], text, problem);
}

static bool parse_submits(struct settings *settings, char *text, struct problem *problem)
{
    return ranges_parse(&settings->ranges[UNIT_SUBMIT], text, problem);
}

static bool parse_hotkey(struct settings *settings, char *text, struct problem *problem)
{
    return chord_parse(&settings->hotkey, text, problem);
}

static bool parse_output_name(struct settings *settings, char *text, struct problem *problem)
{
    char trial[OUTPUT_NAME_MAX + 1];
    snprintf(settings->output_name, sizeof(settings->output_name), "%s", text);
    return name_template_expand(trial, text, &(struct name_values){.process = ""}, problem);
}

const struct setting setting_table[] = {
    {"FRAMES", "", .form = "LIST", .parse = parse_frames,
     .help = "frames to capture, as in 100,500-502: one file for each item",
     .manual = "At most 10,000 items, which may not overlap"},
    {"SUBMITS", "", .form = "LIST", .parse = parse_submits,
     .help = "queue-submit calls to capture, listed in the same way", .manual = "For programs that never present"},
    {"HOTKEY", "Ctrl+Alt+C", .cautious = "none", .form = "CHORD", .parse = parse_hotkey,
     .help = "the keys that capture a frame, or none"},
    {"ALWAYS_ARMED", "0", SWITCH(always_armed),
     .help = "keep labels, names and barriers in command buffers that are recorded early",
     .manual = "The program then runs with [anchors](captures.md#labels-names-and-barriers) all the time"},
    {"OUTPUT_DIR", ".", .kind = SETTING_FOLDER, FIELD(output_dir), .form = "FOLDER",
     .help = "where captures go; created if missing"},
    {"OUTPUT_NAME", "{process}_{range}", .form = "TEMPLATE", .parse = parse_output_name,
     .help = "the file name; also {pid}, {frame}, {date}, {time}",
     .manual = "It has no extension, and at most 200 bytes"},
    {"DETAIL", "instructions", .cautious = "timing", CHOICE(detail, detail_names), .form = "LEVEL",
     .help = "instructions, waves or timing",
     .manual = "`waves` leaves out instruction timing, and `timing` the whole trace"},
    {"BUFFER_MIB", "32", NUMBER(buffer_mib, 1, MAX_BUFFER_MIB), .form = "MIB",
     .help = "the size of the trace buffer of each shader engine",
     .manual = "It is in system memory. All engines together take at most 2000, and one on GFX11 at most 511"},
    {"CLOCKS", "peak", CHOICE(clocks, clocks_names), .form = "LEVEL",
     .help = "the clocks during a trace: peak or standard",
     .manual = "A profile level that is already in force is kept"},
    {"LOG", "info", CHOICE(log_level, log_names), .form = "LEVEL", .help = "none, error, warning, info or debug",
     .manual = "Messages go to standard error and start with `sqtt:`"},
};
const size_t setting_count = ARRAY_LENGTH(setting_table);
_Static_assert(ARRAY_LENGTH(setting_table) <= 64, "`given` has a bit for each");
