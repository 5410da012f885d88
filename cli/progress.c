#include "cli/progress.h"

#include "common/clock.h"
#include "common/text.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define QUIET_NS (200 * NS_PER_MS)
#define LONGEST_SUBJECT 56 /* A line that wrapped could not be written over. */

static const char *current_subject;
static uint64_t next_ns;
static bool is_shown;

void progress_begin(const char *subject)
{
    current_subject = isatty(STDERR_FILENO) ? subject : NULL;
    next_ns = clock_now_ns() + QUIET_NS;
}

void progress_show(uint64_t done, uint64_t total)
{
    if (!current_subject || !total || clock_now_ns() < next_ns)
        return;
    next_ns = clock_now_ns() + QUIET_NS;
    size_t length = strlen(current_subject);
    char subject[LONGEST_SUBJECT + 1];
    snprintf(subject, sizeof(subject), "%s",
             current_subject + (length > LONGEST_SUBJECT ? length - LONGEST_SUBJECT : 0));
    fprintf(stderr, "\rsqtt: %s: %3.0f%%", text_make_printable(subject), 100.0 * (double)done / (double)total);
    is_shown = true;
}

void progress_end(void)
{
    if (is_shown)
        fputs("\r\033[K", stderr);
    is_shown = false;
    current_subject = NULL;
}
