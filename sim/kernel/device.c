#include "sim/kernel/device.h"

#include "sim/clock.h"
#include "sim/engine/trace.h"
#include "sim/kernel/buffer.h"
#include "sim/kernel/buffer_list.h"
#include "sim/kernel/context.h"
#include "sim/kernel/descriptor.h"
#include "sim/kernel/power.h"
#include "sim/kernel/scheduler.h"
#include "sim/kernel/syncobj.h"
#include "sim/report.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static bool powered_on, inherited;

void device_lock(void)
{
    pthread_mutex_lock(&lock);
}

#define UNMAP_STEP_BYTES (4u << 20)

void device_unmap_later(void *memory, size_t size_bytes)
{
    static _Thread_local struct iovec waiting;
    /* The real kernel frees a buffer without the lock on the process's mappings, so no step may hold that for long. */
    char *at = waiting.iov_base;
    for (; waiting.iov_len > UNMAP_STEP_BYTES; at += UNMAP_STEP_BYTES, waiting.iov_len -= UNMAP_STEP_BYTES) {
        munmap(at, UNMAP_STEP_BYTES);
        usleep(20);
    }
    if (at)
        munmap(at, waiting.iov_len);
    waiting = (struct iovec){memory, size_bytes};
}

void device_unlock(void)
{
    pthread_mutex_unlock(&lock);
    device_unmap_later(NULL, 0);
}

bool device_wait_on(pthread_cond_t *condition, int64_t deadline_ns)
{
    if (deadline_ns == FOREVER)
        return !pthread_cond_wait(condition, &lock);
    if (deadline_ns <= clock_now_ns())
        return false;
    struct timespec deadline = {.tv_sec = deadline_ns / NS_PER_SECOND, .tv_nsec = deadline_ns % NS_PER_SECOND};
    pthread_cond_clockwait(condition, &lock, CLOCK_MONOTONIC, &deadline);
    return true;
}

bool device_wait(int64_t deadline_ns)
{
    return device_wait_on(&changed, deadline_ns);
}

void device_wake_waiters(void)
{
    pthread_cond_broadcast(&changed);
}

bool device_is_inherited(void)
{
    return inherited;
}

int device_open(unsigned minor, bool close_on_exec)
{
    device_lock();
    if (!powered_on)
        report_open_logs();
    powered_on = true;

    struct file *file = allocate(1, sizeof(*file));
    file->minor = minor;
    int fd = descriptor_create((struct descriptor){.kind = DESCRIPTOR_DEVICE, .file = file}, close_on_exec);
    device_unlock();
    if (fd >= 0)
        return fd;
    free(file);
    errno = -fd;
    return -1;
}

void device_close(struct file *file)
{
    /* The jobs of a hung device never end, and they still use the file. */
    if (!scheduler_drain(&file->vm))
        return;
    if (trace_running_in(&file->vm))
        violation("the device was closed with the trace still on");
    context_close_all(file);
    syncobj_close_all(file);
    buffer_list_close_all(file);
    buffer_close_all(file);
    power_release_vmid(&file->vm);
    vm_finish(&file->vm);
    free(file);
}

static void check_at_exit(int status, void *unused)
{
    (void)status, (void)unused;
    device_lock();
    if (!inherited && scheduler_drain(NULL) && trace_running_in(NULL))
        violation("the process ended with the trace still on");
    device_unlock();
}

static void after_fork_in_child(void)
{
    inherited = powered_on;
    device_unlock();
}

__attribute__((constructor)) static void register_handlers(void)
{
    /* Registered this early, and not tied to this library as atexit is, it runs after every destructor. */
    on_exit(check_at_exit, NULL);
    pthread_atfork(device_lock, device_unlock, after_fork_in_child);
}
