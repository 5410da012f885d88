#include "layer/process.h"

#include "common/log.h"
#include "rgp/save.h"
#include "rgp/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct process process;
static char *outcome_path;
static _Atomic uint64_t furthest[UNIT_COUNT];
static atomic_bool had_device, captured;

/* Under Wine the program's path has backslashes. */
static const char *program_name(void)
{
    const char *name = program_invocation_name;
    for (const char *at = name; *at; at++)
        if (*at == '/' || *at == '\\')
            name = at + 1;
    return *name ? name : "program";
}

/* The program may change its working directory later. */
static void anchor_output_folder(char folder[PATH_MAX])
{
    char here[PATH_MAX], absolute[PATH_MAX];
    if (folder[0] == '/' || !getcwd(here, sizeof(here)))
        return;
    bool is_here = strcmp(folder, ".") == 0;
    if (snprintf(absolute, sizeof(absolute), "%s%s%s", here, is_here ? "" : "/", is_here ? "" : folder) < PATH_MAX)
        memcpy(folder, absolute, PATH_MAX);
}

static void start(void)
{
    process.disabled = getenv(DISABLE_VARIABLE) != NULL;
    if (process.disabled)
        return;
    snprintf(process.name, sizeof(process.name), "%s", program_name());
    const char *outcomes = getenv(OUTCOME_VARIABLE);
    outcome_path = outcomes ? strdup(outcomes) : NULL;
    process_report(OUTCOME_LOADED);

    struct settings *settings = &process.settings;
    settings_init(settings);
    settings_read_environment(settings, environ);
    log_set_level(settings->log_level);
    ARRAY_FOR_EACH (mistake, &settings->mistakes)
        log_problem(LOG_ERROR, NULL, mistake);

    anchor_output_folder(settings->output_dir);
    struct problem problem;
    process.folder_unusable = !output_folder_prepare(settings->output_dir, &problem);
    if (process.folder_unusable)
        log_problem(LOG_ERROR, NULL, &problem);
    log_line(LOG_DEBUG, "version %s is active in %s, and writes to %s", SQTT_VERSION, process.name,
             settings->output_dir);
}

const struct process *process_get(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    return &process;
}

void process_report(enum outcome outcome)
{
    if (outcome != OUTCOME_LOADED)
        captured = true;
    int fd = outcome_path ? open(outcome_path, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
    if (fd < 0)
        return;
    if (write_whole(fd, &(char){outcome}, 1) != 0)
        log_line(LOG_WARNING, "cannot tell `sqtt run` the outcome through %s", outcome_path);
    close(fd);
}

void process_note_progress(const uint64_t counts[UNIT_COUNT])
{
    had_device = true;
    for (unsigned unit = 0; unit < UNIT_COUNT; unit++)
        for (uint64_t known = furthest[unit]; known < counts[unit];)
            if (atomic_compare_exchange_weak(&furthest[unit], &known, counts[unit]))
                break;
}

void process_report_unreached(void)
{
    uint64_t frames = furthest[UNIT_FRAME], submits = furthest[UNIT_SUBMIT];
    for (unsigned unit = 0; unit < UNIT_COUNT && had_device; unit++)
        ARRAY_FOR_EACH (range, &process.settings.ranges[unit]) {
            if (range->first <= furthest[unit])
                continue;
            log_line(LOG_WARNING, "%s never came: %s made %" PRIu64 " frames and %" PRIu64 " submits%s",
                     range_name(unit, *range, false).text, process.name, frames, submits,
                     unit == UNIT_FRAME && !frames && submits ? "; " SETTING_PREFIX "SUBMITS counts submits" : "");
            /* A launcher that captured nothing must not spoil the verdict on its game. */
            if (captured)
                process_report(OUTCOME_NOT_REACHED);
            break;
        }
}
