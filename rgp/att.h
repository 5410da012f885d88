/* A trace as ROCm's tools keep one: a raw stream for each engine, then the code objects, each in a file. */
#pragma once

#include "rgp/writer.h"

struct att_set {
    const struct capture *capture;
    code_object_list loads; /* Each one's id is its place, from 1. */
};

/* False when memory runs out. Call att_set_finish whatever the result; it also takes a zeroed set, which is empty. */
bool att_set_init(struct att_set *set, const struct capture *capture);
void att_set_finish(struct att_set *set);

size_t att_file_count(const struct att_set *set);
void att_file_name(const struct att_set *set, size_t file, const char *stem, char name[NAME_MAX + 1]);

/* Returns 0 or an errno. */
int att_file_write(const struct att_set *set, size_t file, int fd);
