#include "common/settings.h"

#include "common/outcome.h"
#include "common/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The offsets in an .rgp file have 31 bits. */
#define MAX_BUFFER_MIB 2000

const char *const detail_names[] = {"instructions", "waves", "timing", NULL};
static const char *const clocks_names[] = {"peak", "standard", NULL};
static const char *const switch_names[] = {"0", "1", "off", "on", "false", "true", "no", "yes", NULL};
static const char *const log_names[] = {"none", "error", "warning", "info", "debug", NULL};

static bool parse_choice(unsigned *choice, const char *const *names, const char *text, struct problem *problem)
{
    struct nearest_word nearest = {.typed = text};
    for (*choice = 0; names[*choice]; ++*choice) {
        if (text_same(text, names[*choice]))
            return true;
        nearest_word_offer(&nearest, names[*choice]);
    }
    return problem_set(problem, "no such value (nearest: %s)", nearest.word);
}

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
    settings->hotkey_given = true;
    return chord_parse(&settings->hotkey, text, problem);
}

static bool parse_always_armed(struct settings *settings, char *text, struct problem *problem)
{
    unsigned choice;
    bool good = parse_choice(&choice, switch_names, text, problem);
    settings->always_armed = good && choice % 2;
    return good;
}

static bool parse_output_dir(struct settings *settings, char *text, struct problem *problem)
{
    /* No shell has seen a value that came from a launcher or from after "--option=". */
    const char *home = text[0] == '~' && (text[1] == '/' || !text[1]) ? getenv("HOME") : NULL;
    int length = snprintf(settings->output_dir, PATH_MAX, "%s%s", home ? home : "", home ? text + 1 : text);
    return length < PATH_MAX || problem_set(problem, "a path has at most %d bytes", PATH_MAX - 1);
}

static bool parse_output_name(struct settings *settings, char *text, struct problem *problem)
{
    char trial[OUTPUT_NAME_MAX + 1];
    snprintf(settings->output_name, sizeof(settings->output_name), "%s", text);
    return name_template_expand(trial, text, &(struct name_values){.process = ""}, problem);
}

static bool parse_detail(struct settings *settings, char *text, struct problem *problem)
{
    return parse_choice(&settings->detail, detail_names, text, problem);
}

static bool parse_buffer_mib(struct settings *settings, char *text, struct problem *problem)
{
    uint64_t mib;
    if (!text_to_number(text, &mib) || mib < 1 || mib > MAX_BUFFER_MIB)
        return problem_set(problem, "expected a whole number from 1 to %d", MAX_BUFFER_MIB);
    settings->buffer_mib = mib;
    return true;
}

static bool parse_clocks(struct settings *settings, char *text, struct problem *problem)
{
    return parse_choice(&settings->clocks, clocks_names, text, problem);
}

static bool parse_log(struct settings *settings, char *text, struct problem *problem)
{
    return parse_choice(&settings->log_level, log_names, text, problem);
}

const struct setting setting_table[] = {
    {"FRAMES", "LIST", "", NULL, "frames to capture, as in 100,500-502: one file for each item", parse_frames},
    {"SUBMITS", "LIST", "", NULL, "the same, counting queue-submit calls", parse_submits},
    {"HOTKEY", "CHORD", "Ctrl+Alt+C", "none", "the keys that capture a frame under X11, or none", parse_hotkey},
    {"ALWAYS_ARMED", "0|1", "0", NULL, "keep labels, names and barriers in command buffers that are recorded early",
     parse_always_armed},
    {"OUTPUT_DIR", "FOLDER", ".", NULL, "where captures go; created if missing", parse_output_dir},
    {"OUTPUT_NAME", "TEMPLATE", "{process}_{range}", NULL, "the file name; also {pid}, {frame}, {date}, {time}",
     parse_output_name},
    {"DETAIL", "LEVEL", "instructions", "timing", "instructions, waves or timing", parse_detail},
    {"BUFFER_MIB", "MIB", "32", NULL, "the size of the trace buffer of each shader engine", parse_buffer_mib},
    {"CLOCKS", "LEVEL", "peak", NULL, "the clocks during a trace: peak or standard", parse_clocks},
    {"LOG", "LEVEL", "info", NULL, "none, error, warning, info or debug", parse_log},
};
const size_t setting_count = ARRAY_LENGTH(setting_table);

const struct setting *setting_named(const char *name)
{
    for (const struct setting *setting = setting_table; setting < setting_table + setting_count; setting++)
        if (text_same(name, setting->name))
            return setting;
    return NULL;
}

/* Files of variables keep the quotes that a shell would have removed. */
static char *strip(char *text)
{
    text = text_trim(text);
    size_t length = strlen(text);
    if (length < 2 || (text[0] != '"' && text[0] != '\'') || text[length - 1] != text[0])
        return text;
    text[length - 1] = '\0';
    return text_trim(text + 1);
}

static void set_own_value(struct settings *settings, const struct setting *setting, const char *value)
{
    char text[32];
    snprintf(text, sizeof(text), "%s", value);
    setting->parse(settings, text, &(struct problem){0});
}

bool settings_set(struct settings *settings, const struct setting *setting, const char *value, struct problem *problem)
{
    char *copy = strdup(value);
    if (!copy)
        return problem_no_memory(problem);
    char *text = strip(copy);
    bool good = true;
    if (*text)
        good = setting->parse(settings, text, problem);
    else
        set_own_value(settings, setting, setting->standard);
    free(copy);
    if (good)
        return true;

    const char *instead = setting->cautious ? setting->cautious : setting->standard;
    set_own_value(settings, setting, instead);
    return *instead ? problem_advise(problem, "using %s", instead) : problem_advise(problem, "ignoring it");
}

void settings_init(struct settings *settings)
{
    *settings = (struct settings){0};
    for (size_t i = 0; i < setting_count; i++)
        set_own_value(settings, &setting_table[i], setting_table[i].standard);
    settings->hotkey_given = false;
}

void settings_finish(struct settings *settings)
{
    for (unsigned unit = 0; unit < UNIT_COUNT; unit++)
        free(settings->ranges[unit].items);
    free(settings->mistakes.items);
}

static bool apply_variable(struct settings *settings, const char *name, const char *value, struct problem *problem)
{
    if (setting_named(name))
        return settings_set(settings, setting_named(name), value, problem);
    struct nearest_word nearest = {.typed = name};
    for (size_t i = 0; i < setting_count; i++)
        nearest_word_offer(&nearest, setting_table[i].name);
    nearest_word_offer(&nearest, &DISABLE_VARIABLE[strlen(SETTING_PREFIX)]);
    problem_set(problem, "no such setting (nearest: " SETTING_PREFIX "%s)", nearest.word);
    return problem_advise(problem, "ignoring it");
}

void settings_read_environment(struct settings *settings, char *const *environment)
{
    for (; environment && *environment; environment++) {
        const char *value = strchr(*environment, '=');
        char prefix[sizeof(SETTING_PREFIX)], name[64];
        snprintf(prefix, sizeof(prefix), "%s", *environment);
        if (!value || !text_same(prefix, SETTING_PREFIX))
            continue;
        snprintf(name, sizeof(name), "%.*s", (int)(value - *environment), *environment);
        if (strcmp(name, DISABLE_VARIABLE) == 0 || strcmp(name, OUTCOME_VARIABLE) == 0)
            continue;

        struct problem cause;
        if (apply_variable(settings, text_trim(name + strlen(prefix)), value + 1, &cause))
            continue;
        struct problem mistake;
        problem_set(&mistake, "%s=%.60s: %.300s", name, value + 1, cause.reason);
        problem_advise(&mistake, "%s", cause.remedy);
        (void)ARRAY_PUSH(&settings->mistakes, mistake);
    }
}
