#include "layer/quit.h"

#include "common/clock.h"
#include "common/log.h"
#include "common/thread.h"
#include "layer/device.h"

#include <stdio.h>
#include <unistd.h>

#define FLUSH_TIMEOUT_NS (5 * NS_PER_SECOND)

static void *flush_streams(void *unused)
{
    /* Unlike fflush(NULL) in older glibc, this does not wait for a thread that is reading its input. */
    fcloseall();
    return unused;
}

/* Not by exit, whose handlers would free what the program's threads are using. */
static void *quit(void *unused)
{
    devices_end_captures();
    if (process_is_exiting)
        return unused;
    log_line(LOG_INFO, "ending the program, as " SETTING_PREFIX "QUIT_AFTER asks");
    pthread_t flusher;
    if (thread_start(&flusher, "sqtt-flush", flush_streams, NULL))
        thread_join(flusher, FLUSH_TIMEOUT_NS);
    if (!process_is_exiting)
        _exit(0);
    return unused;
}

/* The worker cannot wait for its own end. */
static void start_quitting(void *unused)
{
    pthread_t thread;
    if (thread_start(&thread, "sqtt-quit", quit, unused))
        pthread_detach(thread);
    else
        log_line(LOG_ERROR, "cannot start the thread that ends the program");
}

void quit_behind(struct worker *worker)
{
    static struct task task = {.run = start_quitting};
    static atomic_flag asked = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&asked) && !worker_add(worker, &task))
        start_quitting(NULL);
}
