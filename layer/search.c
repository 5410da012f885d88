#include "layer/search.h"

#include "common/clock.h"
#include "common/log.h"
#include "common/text.h"
#include "layer/process.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

static _Atomic uint32_t finds;
static atomic_bool saw_labels, saw_wanted_label;

static pthread_mutex_t slowest_lock = PTHREAD_MUTEX_INITIALIZER;
static uint64_t slowest_frame, slowest_ns;

bool search_goes_on(void)
{
    const struct settings *settings = &process_get()->settings;
    return (settings->label[0] || settings->slower_than_ns) && finds < settings->max_captures;
}

bool search_count_find(void)
{
    uint32_t most = process_get()->settings.max_captures, before = finds;
    while (before < most && !atomic_compare_exchange_weak(&finds, &before, before + 1)) {
    }
    if (before + 1 == most)
        log_line(LOG_INFO,
                 "found %" PRIu32 " to capture, and looking no further: that is " SETTING_PREFIX "MAX_CAPTURES", most);
    return before < most;
}

bool search_wants_label(const char *text)
{
    const char *wanted = process_get()->settings.label;
    if (!wanted[0] || !text)
        return false;
    if (!saw_labels)
        saw_labels = true;
    /* The setting has lost the white space at its ends. */
    char copy[1024];
    *(char *)mempcpy(copy, text, strnlen(text, sizeof(copy) - 1)) = '\0';
    if (!text_same(text_trim(copy), wanted))
        return false;
    saw_wanted_label = true;
    return true;
}

bool search_keeps_frame(uint64_t frame, uint64_t time_ns)
{
    pthread_mutex_lock(&slowest_lock);
    if (time_ns >= slowest_ns) {
        slowest_frame = frame;
        slowest_ns = time_ns;
    }
    pthread_mutex_unlock(&slowest_lock);
    return time_ns > process_get()->settings.slower_than_ns && search_count_find();
}

void search_report_nothing_found(void)
{
    const struct process *process = process_get();
    if (process->settings.label[0] && (!finds || !saw_wanted_label)) {
        log_line(LOG_WARNING, "the label \"%s\" never came: %s %s", process->settings.label, process->name,
                 saw_wanted_label ? "gave it to no submit that could be captured"
                 : saw_labels     ? "has labels, but none of that name"
                                  : "has no debug labels; engines often need an option to emit them");
        process_report_not_reached();
    }

    pthread_mutex_lock(&slowest_lock);
    uint64_t frame = slowest_frame, time_ns = slowest_ns;
    pthread_mutex_unlock(&slowest_lock);
    if (!process->settings.slower_than_ns || time_ns > process->settings.slower_than_ns)
        return;
    /* In whole numbers, since the program's locale may have a decimal comma. */
    if (frame)
        log_line(LOG_INFO,
                 "no slow frame came: the slowest watched frame of %s was frame %" PRIu64 ", at %" PRIu64 ".%03u ms",
                 process->name, frame, (uint64_t)(time_ns / NS_PER_MS), (unsigned)(time_ns % NS_PER_MS / 1000));
    else if (!finds)
        log_line(LOG_WARNING, "no slow frame came: %s had no frame to watch after its first", process->name);
}
