#include "tests/harness/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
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
    /* Threads that write at once would otherwise share an offset, and overwrite each other. */
    fcntl(process->out_fd, F_SETFL, O_APPEND);
    fcntl(process->err_fd, F_SETFL, O_APPEND);
    dup2(process->out_fd, STDOUT_FILENO);
    dup2(process->err_fd, STDERR_FILENO);
    for (; *env; env++)
        putenv((char *)*env);
    if (chdir(directory) == 0)
        execvp(argv[0], (char *const *)argv);
    perror(argv[0]);
    _exit(127);
}

static char *read_output(int fd)
{
    struct stat status;
    char *text = fstat(fd, &status) == 0 ? calloc(status.st_size + 1, 1) : NULL;
    if (!text || pread(fd, text, status.st_size, 0) != status.st_size)
        abort();
    return text;
}

bool process_wait_for_text(int output_fd, const char *text)
{
    bool found = false;
    for (int tries = 0; !found && tries < 12000; tries++) {
        usleep(5000);
        char *output = read_output(output_fd);
        found = strstr(output, text);
        free(output);
    }
    return found;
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
    process->out = read_output(process->out_fd);
    process->err = read_output(process->err_fd);
    close(process->out_fd);
    close(process->err_fd);
}

void process_finish(struct process *process)
{
    free(process->out);
    free(process->err);
}
