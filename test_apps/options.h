/* Command lines, from a table that also yields the usage text. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Exactly one of flag, number and text is set. */
struct app_option {
    const char *name;
    const char *value_name; /* NULL for a flag. */
    bool *flag;
    uint32_t *number;
    uint32_t minimum;
    const char **text;
};

/* `options` ends in an entry with no name. Exits with status 2 on a bad command line. */
void options_parse(const struct app_option *options, int argc, char **argv);

/* Prints the problem and the usage, and exits with status 2. */
_Noreturn void options_refuse(const struct app_option *options, const char *problem);
