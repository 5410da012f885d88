/* A thread that sleeps on descriptors until it is told to stop. A zeroed one is not running. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

struct watcher {
    pthread_t thread;
    int stop_fd;
    bool running;
};

/* `run` passes its argument to watcher_sleep. */
bool watcher_start(struct watcher *watcher, const char *name, void *(*run)(void *argument));

/* Until `fd` is readable or the time, if it is not negative, has passed. False when the thread must end. */
bool watcher_sleep(void *argument, int fd, int timeout_ms);

/* False if the thread hangs. It then ends once it can, and what it uses must stay. */
bool watcher_stop(struct watcher *watcher);

/* The thread is the parent's. */
void watcher_forget_after_fork(struct watcher *watcher);
