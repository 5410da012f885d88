/* Runs programs for tests. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

struct process {
    pid_t pid;
    int out_fd, err_fd;
    int status; /* After process_wait: the exit code, or 128 plus the signal. */
    char *out, *err;
};

/* `env` adds NAME=VALUE entries to this process's environment; both lists end in NULL. Returns 0 or an errno. */
int process_start(struct process *process, const char *const *argv, const char *const *env, const char *directory);

/* Kills the process and its children if it has not ended in time. Fills in status, out and err. */
void process_wait(struct process *process, int timeout_seconds);

/* Waits up to a minute for `text` to appear in one of a running process's two outputs. */
bool process_wait_for_text(int output_fd, const char *text);

void process_finish(struct process *process);
