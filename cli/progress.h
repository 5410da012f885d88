/* One line on standard error that shows how far long work has come. Nothing is shown unless that is a terminal. */
#pragma once

#include <stdint.h>

/* `subject` must last until progress_end. */
void progress_begin(const char *subject);

/* Cheap to call often: it shows nothing at first, and then a few times a second. */
void progress_show(uint64_t done, uint64_t total);

/* Wipes the line. */
void progress_end(void);
