/* While the program has a device, one thread waits for `sqtt trigger` and looks for the trigger file. */
#include "common/clock.h"
#include "common/log.h"
#include "layer/device.h"
#include "layer/hotkey.h"
#include "layer/process.h"
#include "layer/request_queue.h"
#include "layer/trigger_file.h"
#include "layer/watcher.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#define QUESTION_TIMEOUT_MS 1000
#define RETRY_MS 100

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static unsigned device_count;
static struct watcher watcher;
static _Atomic int socket_fd = -1;

static void hear_question(void *argument, int fd)
{
    static const struct request_source source = {.name = "a request of `sqtt trigger`"};
    struct trigger_question question;
    if (trigger_peer_is_this_user(fd) && watcher_sleep(argument, fd, QUESTION_TIMEOUT_MS) &&
        recv(fd, &question, sizeof(question), MSG_TRUNC) == sizeof(question))
        request_add(&source, question, NULL, fd);
    else
        close(fd);
}

static void *listen_for_triggers(void *argument)
{
    int listening_fd = socket_fd;
    int period_ms = process_get()->settings.trigger_file[0] ? TRIGGER_FILE_PERIOD_MS : -1;
    while (watcher_sleep(argument, listening_fd, period_ms)) {
        trigger_file_look();
        int fd = listening_fd < 0 ? -1 : accept4(listening_fd, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
        if (fd >= 0)
            hear_question(argument, fd);
        else if (listening_fd >= 0 && errno != EAGAIN) /* With no descriptor to spare, the socket stays readable. */
            watcher_sleep(argument, -1, RETRY_MS);
    }
    return NULL;
}

static void close_socket(void)
{
    int fd = socket_fd;
    socket_fd = -1;
    if (fd >= 0)
        close(fd);
}

/* A child that kept the socket would leave callers waiting once the parent has gone. */
static void forget_after_fork(void)
{
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    device_count = 0;
    close_socket();
    watcher_forget_after_fork(&watcher);
    requests_forget_after_fork();
}

static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget_after_fork);
}

static void start(void)
{
    struct trigger_target self = {.pid = getpid(), .serial = clock_now_ns() & UINT32_MAX};
    trigger_target_name(&self, process_get()->name);
    socket_fd = trigger_socket_listen(&self);
    if (socket_fd < 0)
        log_line(LOG_WARNING, "`sqtt trigger` cannot reach this program: %s", strerror(errno));
    trigger_file_look();
    if (!watcher_start(&watcher, "sqtt-trigger", listen_for_triggers)) {
        log_line(LOG_WARNING, "`sqtt trigger` and the trigger file cannot work: their thread cannot be started");
        close_socket();
    }
}

void requests_add_device(const struct device *device)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (process_get()->disabled)
        return;
    pthread_once(&once, watch_forks);
    if (!device->can.presents)
        hotkey_check_display();
    pthread_mutex_lock(&lock);
    if (device_count++ == 0)
        start();
    pthread_mutex_unlock(&lock);
}

/* Requests for any device go on waiting: a program may try one device before it makes the one that works. */
void requests_remove_device(const struct device *device)
{
    if (process_get()->disabled)
        return;
    requests_turn_down(device);
    pthread_mutex_lock(&lock);
    if (--device_count == 0) {
        watcher_stop(&watcher);
        close_socket();
    }
    pthread_mutex_unlock(&lock);
}
