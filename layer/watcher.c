#include "layer/watcher.h"

#include "common/clock.h"
#include "common/thread.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#define STOP_TIMEOUT_NS (2 * NS_PER_SECOND)

bool watcher_start(struct watcher *watcher, const char *name, void *(*run)(void *argument))
{
    watcher->stop_fd = eventfd(0, EFD_CLOEXEC);
    if (watcher->stop_fd < 0)
        return false;
    watcher->running = thread_start(&watcher->thread, name, run, (void *)(intptr_t)watcher->stop_fd);
    if (!watcher->running)
        close(watcher->stop_fd);
    return watcher->running;
}

bool watcher_sleep(void *argument, int fd, int timeout_ms)
{
    struct pollfd inputs[] = {{(int)(intptr_t)argument, POLLIN, 0}, {fd, POLLIN, 0}};
    poll(inputs, 2, timeout_ms);
    /* A program may close descriptors that are not its own. */
    return !inputs[0].revents && !(inputs[1].revents & POLLNVAL);
}

bool watcher_stop(struct watcher *watcher)
{
    if (!watcher->running)
        return true;
    watcher->running = false;
    eventfd_write(watcher->stop_fd, 1);
    bool ended = thread_join(watcher->thread, STOP_TIMEOUT_NS);
    if (ended)
        close(watcher->stop_fd);
    return ended;
}

void watcher_forget_after_fork(struct watcher *watcher)
{
    if (watcher->running)
        close(watcher->stop_fd);
    watcher->running = false;
}
