#include "cli/launch.h"

#include "common/log.h"
#include "common/outcome.h"
#include "common/settings.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static bool prepend_to_variable(const char *name, const char *value)
{
    const char *old = getenv(name);
    char *joined;
    if (asprintf(&joined, "%s%s%s", value, old && *old ? ":" : "", old ? old : "") < 0)
        return false;
    bool set = setenv(name, joined, 1) == 0;
    free(joined);
    return set;
}

static bool enable_layer(void)
{
    char *command = realpath("/proc/self/exe", NULL), *folder;
    bool found = command && asprintf(&folder, "%s/" MANIFESTS_FROM_BINARY, dirname(command)) >= 0;
    free(command);
    if (!found)
        return false;
    /* The loader ignores the second variable when the first is set. */
    bool enabled = prepend_to_variable(getenv("VK_LAYER_PATH") ? "VK_LAYER_PATH" : "VK_ADD_LAYER_PATH", folder) &&
                   prepend_to_variable("VK_INSTANCE_LAYERS", LAYER_NAME);
    free(folder);
    return enabled;
}

/* Passes on the signals that are sent to us alone. The terminal's reach the program by themselves. */
static int wait_for(pid_t child, const sigset_t *signals)
{
    int status = 0;
    for (siginfo_t info; waitpid(child, &status, WNOHANG) == 0;)
        if (sigwaitinfo(signals, &info) > 0 && info.si_signo != SIGCHLD && info.si_code != SI_KERNEL)
            kill(child, info.si_signo);
    return status;
}

static bool run_program(char *const *argv)
{
    static const int awaited[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    sigset_t signals, before;
    sigemptyset(&signals);
    for (size_t i = 0; i < ARRAY_LENGTH(awaited); i++)
        sigaddset(&signals, awaited[i]);
    signal(SIGCHLD, SIG_DFL); /* If our parent ignored it, the status would be lost. */
    sigprocmask(SIG_BLOCK, &signals, &before);

    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &before);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    pid_t child;
    int error = posix_spawnp(&child, argv[0], NULL, &attributes, argv, environ);
    posix_spawnattr_destroy(&attributes);
    if (error) {
        log_line(LOG_ERROR, "cannot run %s: %s", argv[0], strerror(error));
        return false;
    }
    int status = wait_for(child, &signals);
    if (WIFSIGNALED(status))
        log_line(LOG_ERROR, "%s was ended by signal %d (%s)", argv[0], WTERMSIG(status), strsignal(WTERMSIG(status)));
    else if (WEXITSTATUS(status))
        log_line(LOG_ERROR, "%s exited with %d", argv[0], WEXITSTATUS(status));
    return status == 0;
}

/* The worst outcome decides. The layer has already said what went wrong with a capture. */
static enum run_status verdict(int outcomes_fd, const char *program)
{
    bool seen[256] = {0};
    unsigned char outcomes[4096];
    for (ssize_t count; (count = read(outcomes_fd, outcomes, sizeof(outcomes))) > 0;)
        while (count--)
            seen[outcomes[count]] = true;

    if (!seen[OUTCOME_LOADED]) {
        log_line(LOG_ERROR, "the layer was never loaded into %s: %s", program,
                 getenv(DISABLE_VARIABLE) ? DISABLE_VARIABLE " is set"
                                          : "if it uses Vulkan, VK_LOADER_DEBUG=layer tells why");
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

enum run_status launch(char *const *argv)
{
    const char *folder = getenv("TMPDIR");
    char path[PATH_MAX];
    snprintf(path, sizeof(path), "%s/sqtt-run-XXXXXX", folder && folder[0] == '/' ? folder : P_tmpdir);
    int outcomes_fd = mkostemp(path, O_CLOEXEC);
    enum run_status status = RUN_CAPTURE_FAILED;
    if (outcomes_fd < 0 || setenv(OUTCOME_VARIABLE, path, 1) != 0 || !enable_layer())
        log_line(LOG_ERROR, "cannot set up the run, with %s: %s", path, strerror(errno));
    else
        status = run_program(argv) ? verdict(outcomes_fd, argv[0]) : RUN_PROGRAM_FAILED;
    if (outcomes_fd >= 0) {
        close(outcomes_fd);
        unlink(path);
    }
    return status;
}
