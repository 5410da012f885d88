/* One line on standard error that shows how far long work has come. Nothing is shown unless that is a terminal. */
#pragma once

#include <stdint.h>

/* `subject` must last until progress_end. */
void progress_begin(const char *subject);

/* Shows nothing for work that is too small to keep anyone waiting. */
void progress_show(uint64_t done_bytes, uint64_t total_bytes);

/* Wipes the line. */
void progress_end(void);
