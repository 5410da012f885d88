/* What LABEL and SLOWER_THAN_MS have found in the whole process. Safe from any thread. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* False if neither is set, or once they have made MAX_CAPTURES. */
bool search_goes_on(void);

/* Counts one more capture. False if that would be too many. */
bool search_count_find(void);

/* Whether LABEL names this. Takes NULL. */
bool search_wants_label(const char *text);

/* Whether SLOWER_THAN_MS keeps a frame of that time, which is then counted. */
bool search_keeps_frame(uint64_t frame, uint64_t time_ns);

/* At exit: says so for each of the two that never fired. */
void search_report_nothing_found(void);
