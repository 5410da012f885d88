#include "sim/report.h"

#include "sim/os/libc.h"
#include "sim/settings.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    EXIT_FATAL = 2,
    EXIT_VIOLATION = 86,
    MAX_LINE_BYTES = 512
};

/* Not stdio, whose buffers a forked child would write again. */
static struct log_file {
    bool open;
    int fd;
    size_t used_bytes;
    char buffer[64 << 10];
} logs[LOG_COUNT];
static pthread_mutex_t logs_lock = PTHREAD_MUTEX_INITIALIZER;

static _Noreturn void leave(int status, const char *kind, const char *format, va_list arguments)
{
    char text[MAX_LINE_BYTES];
    vsnprintf(text, sizeof(text), format, arguments);
    dprintf(STDERR_FILENO, "sqtt-sim: %s%s\n", kind, text);
    _exit(status);
}

void violation(const char *format, ...)
{
    report_flush();
    va_list arguments;
    va_start(arguments, format);
    leave(EXIT_VIOLATION, "violation: ", format, arguments);
}

void fatal(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    leave(EXIT_FATAL, "", format, arguments);
}

static void open_log(struct log_file *log, const char *path)
{
    if (!path)
        return;
    log->fd = libc()->openat(AT_FDCWD, path, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0666);
    if (log->fd < 0)
        fatal("cannot create %s: %s", path, strerror(errno));
    log->open = true;
}

void report_open_logs(void)
{
    open_log(&logs[LOG_EFFECTS], settings.effects_path);
    open_log(&logs[LOG_TOKENS], settings.tokens_path);
}

static void flush(struct log_file *log)
{
    for (size_t done = 0; done < log->used_bytes;) {
        ssize_t written = write(log->fd, log->buffer + done, log->used_bytes - done);
        if (written < 0 && errno != EINTR)
            fatal("cannot write a log: %s", strerror(errno));
        done += MAX(written, 0);
    }
    log->used_bytes = 0;
}

void report_line(enum log which, const char *format, ...)
{
    struct log_file *log = &logs[which];
    if (!log->open)
        return;

    pthread_mutex_lock(&logs_lock);
    if (log->used_bytes + MAX_LINE_BYTES > sizeof(log->buffer))
        flush(log);
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(log->buffer + log->used_bytes, MAX_LINE_BYTES, format, arguments);
    va_end(arguments);
    log->used_bytes += MIN(length, MAX_LINE_BYTES - 1);
    log->buffer[log->used_bytes++] = '\n';
    pthread_mutex_unlock(&logs_lock);
}

void report_flush(void)
{
    pthread_mutex_lock(&logs_lock);
    for (enum log log = 0; log < LOG_COUNT; log++)
        flush(&logs[log]);
    pthread_mutex_unlock(&logs_lock);
}
