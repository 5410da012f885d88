/* File names from OUTPUT_NAME. */
#pragma once

#include "common/ranges.h"

#include <time.h>

/* Leaves room in a file name for a serial number and the extension. */
#define OUTPUT_NAME_MAX 200

struct name_values {
    const char *process;
    int pid;
    enum unit unit;
    struct range range;
    struct tm time;
};

/* Fails only for a bad template, whatever the values: a result that is too long is cut. */
bool name_template_expand(char name[OUTPUT_NAME_MAX + 1], const char *pattern, const struct name_values *values,
                          struct problem *problem);
