/* What the simulator tells the outside: violations, the effects log and the token log. */
#pragma once

#include "sim/util.h"

#include <stdbool.h>

enum log {
    LOG_EFFECTS,
    LOG_TOKENS,
    LOG_COUNT
};

/* What would hang or fault a real GPU. Ends the process with exit code 86. */
_Noreturn void violation(const char *format, ...) PRINTF_LIKE(1);

/* The simulator itself cannot go on. Ends the process with exit code 2. */
_Noreturn void fatal(const char *format, ...) PRINTF_LIKE(1);

/* Call once, before any line. */
void report_open_logs(void);

/* Safe from any thread. Does nothing where the log was not asked for. */
void report_line(enum log which, const char *format, ...) PRINTF_LIKE(2);
void report_flush(void);

/* An effect that the kernel has, not a job. It is on disk when this returns. */
#define report_kernel_effect(...) (report_line(LOG_EFFECTS, __VA_ARGS__), report_flush())
