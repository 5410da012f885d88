/* sqtt-script STEP[=VALUE]...: does what its arguments say, in order, so that a test decides when each thing happens.
 * The table at the end lists the steps. Rigs that are still open at the end are left to exit. */
#include "include/sqtt_capture.h"
#include "test_apps/check.h"
#include "tests/triggers/programs/given_settings.h"
#include "tests/triggers/programs/rig.h"

#include <dlfcn.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define RIG_COUNT 2
#define MAX_REQUESTS 64
#define NAP_US 2000
#define ANSWER_TIMEOUT_MS 60000

static struct rig rigs[RIG_COUNT], *rig = rigs;
static struct sqtt_capture requests[MAX_REQUESTS];
static size_t asked_count, answered_count;

static uint32_t number(const char *text)
{
    return strtoul(text, NULL, 10);
}

static void open_rig(char *kind)
{
    bool two_queues = strcmp(kind, "queues") == 0;
    rig_init(rig,
             (struct device_needs){.presents = two_queues || strcmp(kind, "window") == 0, .side_queues = two_queues});
}

static void use_rig(char *index)
{
    rig = &rigs[number(index) % RIG_COUNT];
}

static void close_part(char *part)
{
    if (strcmp(part, "swapchain") == 0)
        rig_renew_swapchain(rig);
    else
        rig_finish(rig);
}

static void work(char *count)
{
    for (uint32_t i = number(count); i--;)
        rig_step(rig);
}

static void submit(char *count)
{
    for (uint32_t i = number(count); i--;)
        rig_submit(rig);
}

static void work_on_two_threads(char *count)
{
    rig_present_on_two_threads(rig, number(count));
}

static void work_until(char *file)
{
    for (; access(file, F_OK) != 0; usleep(NAP_US))
        rig_step(rig);
}

static void rest_until(char *file)
{
    while (access(file, F_OK) != 0)
        usleep(NAP_US);
}

static void say(char *text)
{
    puts(text);
}

static void ask_for_frames(char *count)
{
    requests[asked_count++ % MAX_REQUESTS] =
        sqtt_capture_frames(vkGetDeviceProcAddr, rig->device.handle, number(count));
}

static void ask_for_submits(char *count)
{
    requests[asked_count++ % MAX_REQUESTS] =
        sqtt_capture_submits(vkGetDeviceProcAddr, rig->device.handle, number(count));
}

/* Of the oldest request that has had none. */
static void print_answer(char *how)
{
    static const char *const names[] = {"no-layer", "pending", "complete", "timing-only", "truncated", "failed"};
    char text[4096];
    enum sqtt_capture_status status = sqtt_capture_wait(
        requests[answered_count % MAX_REQUESTS], strcmp(how, "now") == 0 ? 0 : ANSWER_TIMEOUT_MS, text, sizeof(text));
    answered_count += status != SQTT_CAPTURE_PENDING;
    printf("%s %s\n", names[status], text);
}

static void adopt_locale(char *name)
{
    if (!setlocale(LC_NUMERIC, name))
        fail("there is no locale %s", name);
}

static void print_number(char *count)
{
    printf("%.1f\n", number(count) / 2.0);
}

static void change_folder(char *folder)
{
    if (chdir(folder) != 0)
        fail("there is no folder %s", folder);
}

/* The child runs its exit handlers, at once or when a file appears. */
static void fork_child(char *file)
{
    pid_t child = fork();
    if (child == 0) {
        if (*file && dprintf(STDOUT_FILENO, "forked\n") > 0)
            rest_until(file);
        exit(0);
    }
    int status = 0;
    if (child < 0 || (!*file && (waitpid(child, &status, 0) != child || status != 0)))
        fail("the child failed, with the status %d", status);
}

/* For the layer of failing_allocation.c. Prints whether the last one that was to fail has been reached. */
static void fail_allocation(char *serial)
{
    bool (*fail_after)(long) = dlsym(dlopen(FAILING_LAYER, RTLD_NOW | RTLD_NOLOAD), "sqtt_fail_allocation");
    if (!fail_after)
        fail("the layer that can fail is not loaded");
    puts(fail_after(number(serial)) ? "reached" : "unreached");
}

static const struct {
    const char *name;
    void (*run)(char *value);
} steps[] = {
    {"open", open_rig}, /* =window, =queues or =compute */
    {"rig", use_rig},
    {"close", close_part}, /* Everything, or =swapchain, which is made anew. */
    {"work", work},
    {"submit", submit},
    {"two-threads", work_on_two_threads},
    {"work-until", work_until},
    {"rest-until", rest_until},
    {"say", say},
    {"ask-frames", ask_for_frames},
    {"ask-submits", ask_for_submits},
    {"answer", print_answer}, /* Waits for it, or =now. */
    {"settings", give_layer_settings},
    {"locale", adopt_locale},
    {"half", print_number},
    {"chdir", change_folder},
    {"fork", fork_child},
    {"fail-allocation", fail_allocation},
};

/* Also the entry of the module that sqtt-reload loads. */
__attribute__((visibility("default"))) int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        char *copy = strdup(argv[i]), *value = copy, *name = strsep(&value, "=");
        size_t step = 0;
        while (strcmp(steps[step].name, name) != 0)
            if (++step == sizeof(steps) / sizeof(steps[0]))
                fail("there is no step %s", name);
        steps[step].run(value ? value : strchr(name, '\0'));
        fflush(stdout);
        free(copy);
    }
    return 0;
}
