/* A command's output, which takes the place of an older one only once it is whole. */
#pragma once

#include "common/problem.h"
#include "rgp/new_file.h"

#include <stdio.h>

struct output_file {
    FILE *stream;
    struct new_file file; /* Not used for a pipe or a device, which is written as it is. */
    char name[NAME_MAX + 1];
};

/* "-" is standard output. Call output_file_finish whatever the result. */
bool output_file_init(struct output_file *output, const char *path, struct problem *problem);
bool output_file_commit(struct output_file *output, struct problem *problem);
void output_file_finish(struct output_file *output);
