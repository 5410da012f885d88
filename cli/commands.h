/* Each takes its own name as argv[0], and returns the exit code. */
#pragma once

#include "common/problem.h"

#include <getopt.h>

#define EXIT_USAGE 2

int command_run(int argc, char **argv);
int command_trigger(int argc, char **argv);
int command_doctor(int argc, char **argv);
int command_check(int argc, char **argv);
int command_info(int argc, char **argv);
int command_dump(int argc, char **argv);
int command_report(int argc, char **argv);
int command_export(int argc, char **argv);
int command_diff(int argc, char **argv);
int command_counters(int argc, char **argv);
int command_pm4(int argc, char **argv);

/* Prints the message and where to find help. Returns EXIT_USAGE. */
PRINTF_LIKE(2) int usage_error(const char *command, const char *format, ...);

/* getopt_long with -h, -o for --output, and our own messages. Gives '?' once it has printed one. `in_order` stops at
 * the first word. */
int next_option(int argc, char **argv, const struct option *options, bool in_order);
