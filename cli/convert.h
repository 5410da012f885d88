/* The commands that turn one capture into one file of another format. */
#pragma once

#include "analysis/model.h"

#include <stdio.h>

struct conversion {
    const char *extension;
    const char *description; /* For the help. */
    unsigned tables;
    bool (*write)(FILE *out, const struct model *model); /* False when memory runs out. */
};

int convert(int argc, char **argv, const struct conversion *conversion);
