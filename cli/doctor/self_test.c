#include "cli/doctor/self_test.h"

#include "cli/doctor/findings.h"
#include "cli/doctor/workload.h"
#include "cli/load.h"
#include "cli/own_layer.h"
#include "common/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define WAVES_OF_A_DRAW 2 /* At least: one for the vertices and one for the pixels. */

/* False if the user would rather not. */
static bool warn_of_silicon(const struct traceable_gpu *gpu)
{
    finding(FINDING_WARNING, "device", "save your work first",
            "%s is a real GPU. This release has never run on silicon, and a wrong packet can hang the machine",
            gpu->name);
    if (!isatty(STDIN_FILENO))
        return true;
    fputs("Press Enter to go on, or answer no: ", stderr);
    char answer[256];
    return fgets(answer, sizeof(answer), stdin) && !*text_trim(answer);
}

/* The driver's own work for the pass has other names. */
static const struct model_event *find_only_event(const struct model *model, const struct workload_step *step)
{
    const struct model_event *found = NULL;
    ARRAY_FOR_EACH (event, &model->events) {
        if (event->label == NO_INDEX || strcmp(model->labels.items[event->label].name, step->label) != 0 ||
            strcmp(event->name, step->groups[0] ? "Dispatch" : "Draw") != 0)
            continue;
        if (found)
            return NULL;
        found = event;
    }
    return found && memcmp(found->groups, step->groups, sizeof(step->groups)) == 0 ? found : NULL;
}

static bool has_code(const struct model *model, const struct model_event *event)
{
    return event->pipeline != NO_INDEX && model->pipelines.items[event->pipeline].shader_count;
}

static uint64_t least_waves(const struct model *model, const struct workload_step *step)
{
    uint64_t waves = step->groups[0] ? step->groups[0] * step->groups[1] * step->groups[2] : WAVES_OF_A_DRAW;
    /* The simulator repeats each wave on every engine. */
    return model->is_simulated ? waves * model->totals.engines : waves;
}

static bool judge(bool good, const char *topic, const char *text)
{
    return finding(good ? FINDING_OK : FINDING_PROBLEM, topic, NULL, "%s", text);
}

/* Other programs' waves are in the trace too, so more than were submitted is no fault. */
static bool compare_steps(const struct model *model)
{
    size_t in_order = 0, with_code = 0, with_waves = 0;
    char waves[512] = "found/least expected:", text[128];
    const struct model_event *previous = NULL;
    for (const struct workload_step *step = workload_steps; step < workload_steps + workload_step_count; step++) {
        const struct model_event *event = find_only_event(model, step);
        uint64_t found = event ? event->waves : 0, least = least_waves(model, step);
        size_t used = strlen(waves);
        snprintf(waves + used, sizeof(waves) - used, " %" PRIu64 "/%" PRIu64, found, least);
        if (!event)
            continue;
        in_order += !previous || (event > previous && event->begin_clocks > previous->begin_clocks);
        with_code += has_code(model, event);
        with_waves += found >= least;
        previous = event;
    }
    snprintf(text, sizeof(text), "%zu of %zu draws and dispatches, with their labels and sizes, in order", in_order,
             workload_step_count);
    bool good = judge(in_order == workload_step_count, "events", text);
    good &= judge(with_waves == workload_step_count, "waves", waves);
    snprintf(text, sizeof(text), "%zu of %zu have their shaders", with_code, workload_step_count);
    return judge(with_code == workload_step_count, "code", text) && good;
}

static bool compare(const char *path)
{
    struct model model;
    bool good = load_capture(&model, path, NULL, MODEL_EVENTS);
    if (!good) {
        finding(FINDING_PROBLEM, "capture", NULL, "no sound file was written");
    } else {
        good = strcmp(model.status, "complete") == 0 && !model.totals.lost_tokens;
        finding(good ? FINDING_OK : FINDING_PROBLEM, "capture", model.remedy,
                "%s%s%s; %" PRIu64 " bytes of tokens from %" PRIu64 " engines, %" PRIu64 " losses", model.status,
                *model.reason ? ": " : "", model.reason, model.totals.token_bytes, model.totals.engines,
                model.totals.lost_tokens);
        good &= compare_steps(&model);
    }
    model_finish(&model);
    return good;
}

static bool capture_workload(void *gpu)
{
    if (!own_layer_enable() || setenv(SETTING_PREFIX "SUBMITS", WORKLOAD_SUBMIT, 1) != 0)
        return finding(FINDING_PROBLEM, "workload", NULL, "out of memory");
    return workload_run(gpu);
}

bool self_test(struct traceable_gpu *gpu, const char *folder, unsigned number)
{
    printf("\nSelf-test on %s\n", gpu->name);
    if (gpu->is_simulated)
        finding(FINDING_WARNING, "device", NULL, "it is simulated: the result says nothing about a real GPU");
    else if (!warn_of_silicon(gpu))
        return finding(FINDING_PROBLEM, "self-test", NULL, "it was not run");

    char name[32], path[2 * PATH_MAX];
    snprintf(name, sizeof(name), "self-test-%u", number);
    snprintf(path, sizeof(path), "%s/%s.rgp", folder, name);
    bool good = setenv(SETTING_PREFIX "OUTPUT_NAME", name, 1) == 0 &&
                check_apart("workload", capture_workload, gpu, sizeof(*gpu)) && compare(path);
    printf("The self-test %s%s.\n", good ? "passed" : "FAILED", gpu->is_simulated ? " on a simulated device" : "");
    return good;
}
