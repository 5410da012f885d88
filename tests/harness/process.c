#include "tests/harness/process.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

int process_start(struct process *process, const char *const *argv, const char *const *env, const char *directory)
{
    *process = (struct process){.out_fd = memfd_create("out", MFD_CLOEXEC), .err_fd = memfd_create("err", MFD_CLOEXEC)};
    process->pid = fork();
    if (process->pid != 0)
        return process->pid < 0 ? errno : 0;

    setpgid(0, 0);
    dup2(process->out_fd, STDOUT_FILENO);
    dup2(process->err_fd, STDERR_FILENO);
    for (; *env; env++)
        putenv((char *)*env);
    if (chdir(directory) == 0)
        execvp(argv[0], (char *const *)argv);
    perror(argv[0]);
    _exit(127);
}

static char *read_and_close(int fd)
{
    off_t size = lseek(fd, 0, SEEK_END);
    char *text = calloc(size + 1, 1);
    if (!text || pread(fd, text, size, 0) != size)
        abort();
    close(fd);
    return text;
}

void process_wait(struct process *process, int timeout_seconds)
{
    struct pollfd ended = {.fd = (int)syscall(SYS_pidfd_open, process->pid, 0), .events = POLLIN};
    poll(&ended, 1, timeout_seconds * 1000);
    close(ended.fd);
    kill(-process->pid, SIGKILL);

    int status = 0;
    waitpid(process->pid, &status, 0);
    process->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    process->out = read_and_close(process->out_fd);
    process->err = read_and_close(process->err_fd);
}

void process_finish(struct process *process)
{
    free(process->out);
    free(process->err);
}
