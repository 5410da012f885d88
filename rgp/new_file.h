/* A file that gets its name only once it is whole, and never one that is taken. Calls return 0 or an errno. */
#pragma once

#include <limits.h>
#include <stdbool.h>

struct new_file {
    int folder_fd, fd;
    char name[NAME_MAX + 1]; /* Empty while the file has none. */
};

int new_file_open(struct new_file *file, int folder_fd);

/* EEXIST when the name is taken. May be called again, to move the file. */
int new_file_name(struct new_file *file, const char *name);

void new_file_close(struct new_file *file, bool keep);
