/* The device and its open files. One lock guards all of sim/kernel: hold it unless a function says otherwise. */
#pragma once

#include "sim/kernel/handles.h"
#include "sim/kernel/vm.h"

#include <pthread.h>

#define FOREVER INT64_MAX

/* One open() of a device node, shared by its duplicates. */
struct file {
    unsigned minor;
    struct vm vm;
    struct handles buffers, buffer_lists, contexts, syncobjs;
};

void device_lock(void);
void device_unlock(void);

/* Frees pages once this thread drops the lock. Many take milliseconds, for which a real kernel holds up no submission.
 */
void device_unmap_later(void *memory, size_t size_bytes);

/* Drops the lock while it waits. False once the deadline, on CLOCK_MONOTONIC, has passed. */
bool device_wait_on(pthread_cond_t *condition, int64_t deadline_ns);

/* The same, for a change to any fence or syncobj. */
bool device_wait(int64_t deadline_ns);
void device_wake_waiters(void);

/* Takes the lock itself. Returns a descriptor, or -1 with errno set. */
int device_open(unsigned minor, bool close_on_exec);
void device_close(struct file *file);

/* True in a child forked with the device in use: the thread that runs jobs stayed in the parent. */
bool device_is_inherited(void);
