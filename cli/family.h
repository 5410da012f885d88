/* A program and all that it starts. Those whose parent ends become our children, so that none is lost from sight. */
#pragma once

#include "common/array.h"

#include <signal.h>

struct ending {
    pid_t pid;
    int status; /* As waitpid gives it. */
};

struct family {
    pid_t program;
    bool program_ended, all_ended;
    ARRAY(struct ending) failures;
    sigset_t awaited;
    siginfo_t stop_request; /* The last signal that asked us to stop, or zeros. */
    ARRAY(pid_t) told_to_stop;
};

/* Returns 0 or an errno. Call family_finish whatever the result. */
int family_start(struct family *family, char *const *argv);
void family_finish(struct family *family);

/* Waits until a process ends or a signal comes, which it passes on, or at most `timeout`, which may be NULL. */
void family_wait(struct family *family, const struct timespec *timeout);

/* The names and pids of our children, for a message. */
void family_describe(char *text, size_t size_bytes);
