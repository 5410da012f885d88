/* One line on standard error for each message. Safe from any thread. */
#pragma once

#include "common/problem.h"

enum log_level {
    LOG_NONE,
    LOG_ERROR,
    LOG_WARNING,
    LOG_INFO,
    LOG_DEBUG,
};

void log_set_level(enum log_level level);
bool log_shows(enum log_level level);

PRINTF_LIKE(2) void log_line(enum log_level level, const char *format, ...);

/* "SUBJECT: REASON; REMEDY". `subject` may be NULL. */
void log_problem(enum log_level level, const char *subject, const struct problem *problem);
