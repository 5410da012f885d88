#include "cli/launch.h"

#include "cli/family.h"
#include "cli/own_layer.h"
#include "common/clock.h"
#include "common/log.h"
#include "common/settings.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

/* A game may take long to start behind its launcher. After a capture, what is left is most likely a daemon. */
#define WAIT_FOR_GAME_SECONDS 60
#define WAIT_FOR_REST_SECONDS 5
#define POLL_MS 100

static bool has_capture(const struct reports *reports)
{
    const bool *seen = reports->seen;
    return seen[OUTCOME_AS_ASKED] || seen[OUTCOME_TRUNCATED] || seen[OUTCOME_FAILED] || seen[OUTCOME_TIMINGS_INSTEAD];
}

/* Of the children, only those under the layer count: helpers often end badly when their work is over. */
static const struct ending *find_failure(const struct family *family, const struct reports *reports)
{
    ARRAY_FOR_EACH (failure, &family->failures) {
        if (failure->pid == family->program)
            return failure;
        ARRAY_FOR_EACH (pid, &reports->under_layer)
            if (failure->pid == *pid)
                return failure;
    }
    return NULL;
}

static uint64_t patience_ns(const struct family *family, const struct reports *reports, int child_wait_seconds)
{
    if (family->stop_request.si_signo)
        return WAIT_FOR_REST_SECONDS * NS_PER_SECOND;
    if (child_wait_seconds != CHILD_WAIT_STANDARD)
        return child_wait_seconds * NS_PER_SECOND;
    bool is_decided = has_capture(reports) || find_failure(family, reports);
    return (is_decided ? WAIT_FOR_REST_SECONDS : WAIT_FOR_GAME_SECONDS) * NS_PER_SECOND;
}

static void follow_children(struct family *family, struct reports *reports, int child_wait_seconds)
{
    uint64_t began_ns = clock_now_ns(), quiet_since_ns = began_ns;
    char names[256];
    for (bool announced = false, stopping = false; !family->all_ended;) {
        /* After a request to stop, children that ignore it do not hold us. */
        bool is_busy = !stopping && (family->stop_request.si_signo || reports_may_follow(reports));
        stopping = family->stop_request.si_signo;
        uint64_t now_ns = clock_now_ns();
        if (is_busy)
            quiet_since_ns = now_ns;
        reports_read(reports);
        if (!is_busy && now_ns - quiet_since_ns >= patience_ns(family, reports, child_wait_seconds)) {
            family_describe(names, sizeof(names));
            log_line(LOG_WARNING, "no longer waiting for %s", names);
            return;
        }
        if (!announced && now_ns - began_ns > NS_PER_SECOND) {
            announced = true;
            family_describe(names, sizeof(names));
            log_line(LOG_INFO, "the program has ended; waiting for its children: %s", names);
        }
        family_wait(family, &(struct timespec){.tv_nsec = POLL_MS * NS_PER_MS});
    }
}

static void explain_failure(const struct ending *failure, const struct family *family, const char *program)
{
    char child[48] = "";
    if (failure->pid != family->program)
        snprintf(child, sizeof(child), "process %d of ", failure->pid);
    if (WIFSIGNALED(failure->status))
        log_line(LOG_ERROR, "%s%s was ended by signal %d (%s)", child, program, WTERMSIG(failure->status),
                 strsignal(WTERMSIG(failure->status)));
    else
        log_line(LOG_ERROR, "%s%s exited with %d", child, program, WEXITSTATUS(failure->status));
}

static const char *why_not_loaded(const struct reports *reports)
{
    if (getenv(DISABLE_VARIABLE))
        return DISABLE_VARIABLE " is set";
    if (reports->seen[OUTCOME_FILTERED])
        return "no process that uses Vulkan has the name that PROCESS gives";
    return "if it uses Vulkan, `sqtt doctor` or VK_LOADER_DEBUG=layer tells why";
}

/* The worst outcome decides. The layer has already said what went wrong with a capture. */
static enum run_status verdict(const struct family *family, const struct reports *reports, const char *program)
{
    const struct ending *failure = find_failure(family, reports);
    if (failure) {
        explain_failure(failure, family, program);
        return RUN_PROGRAM_FAILED;
    }
    const bool *seen = reports->seen;
    if (!seen[OUTCOME_LOADED]) {
        log_line(LOG_ERROR, "the layer was never loaded into %s: %s", program, why_not_loaded(reports));
        return RUN_LAYER_NOT_LOADED;
    }
    if (seen[OUTCOME_FAILED])
        return RUN_CAPTURE_FAILED;
    if (seen[OUTCOME_TRUNCATED])
        return RUN_TRUNCATED;
    if (seen[OUTCOME_TIMINGS_INSTEAD])
        return RUN_TIMINGS_ONLY;
    if (!seen[OUTCOME_AS_ASKED])
        log_line(LOG_ERROR, "nothing was captured: no trigger fired before %s ended", program);
    return seen[OUTCOME_AS_ASKED] && !seen[OUTCOME_NOT_REACHED] ? RUN_CAPTURED : RUN_NOT_TRIGGERED;
}

static enum run_status run_program(char *const *argv, struct reports *reports, int child_wait_seconds)
{
    struct family family;
    enum run_status status = RUN_PROGRAM_FAILED;
    int error = family_start(&family, argv);
    if (error) {
        log_line(LOG_ERROR, "cannot run %s: %s", argv[0], strerror(error));
    } else {
        while (!family.program_ended)
            family_wait(&family, NULL);
        follow_children(&family, reports, child_wait_seconds);
        reports_read(reports);
        status = verdict(&family, reports, argv[0]);
        if (status != RUN_CAPTURED && status != RUN_PROGRAM_FAILED && status != RUN_LAYER_NOT_LOADED &&
            !log_shows(LOG_WARNING))
            log_line(LOG_ERROR, "not every capture was as asked; --log warning shows why");
    }
    family_finish(&family);
    return status;
}

enum run_status launch(char *const *argv, int child_wait_seconds)
{
    struct reports reports;
    enum run_status status = RUN_CAPTURE_FAILED;
    if (reports_init(&reports) && own_layer_enable())
        status = run_program(argv, &reports, child_wait_seconds);
    else
        log_line(LOG_ERROR, "cannot set up the run, with %s: %s", reports.path, strerror(errno));
    reports_finish(&reports);
    return status;
}
