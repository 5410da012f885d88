#include "cli/progress.h"

#include "common/text.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define LEAST_BYTES (UINT64_C(32) << 20)
#define LONGEST_SUBJECT 56 /* A line that wrapped could not be written over. */

static const char *current_subject;
static int shown_percent = -1;

void progress_begin(const char *subject)
{
    current_subject = isatty(STDERR_FILENO) ? subject : NULL;
}

void progress_show(uint64_t done_bytes, uint64_t total_bytes)
{
    if (!current_subject || total_bytes < LEAST_BYTES || (int)(100 * done_bytes / total_bytes) <= shown_percent)
        return;
    shown_percent = (int)(100 * done_bytes / total_bytes);
    size_t length = strlen(current_subject);
    char subject[LONGEST_SUBJECT + 1];
    snprintf(subject, sizeof(subject), "%s",
             current_subject + (length > LONGEST_SUBJECT ? length - LONGEST_SUBJECT : 0));
    fprintf(stderr, "\rsqtt: %s: %d%%", text_make_printable(subject), shown_percent);
}

void progress_end(void)
{
    if (shown_percent >= 0)
        fputs("\r\033[K", stderr);
    shown_percent = -1;
    current_subject = NULL;
}
