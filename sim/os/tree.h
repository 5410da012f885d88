/* The device's entries under /dev and /sys. They hide those of any real GPU. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/stat.h>

struct node {
    const char *path;
    mode_t type;      /* S_IFDIR, S_IFREG, S_IFLNK or S_IFCHR. */
    const char *text; /* A link's absolute target, or a file's constant content. */
    int (*print)(int fd);
    unsigned minor;
};

/* False if the path is not the simulator's. Otherwise `node_out` is the entry, or NULL with errno set. */
bool tree_find(const char *path, bool follow_last_link, const struct node **node_out);

/* The entry of `directory` after `previous`, which is NULL at first. NULL at the end. */
const struct node *tree_next_child(const struct node *directory, const struct node *previous);

/* A descriptor that reads the file's present content, or -1 with errno set. */
int tree_open_file(const struct node *file, bool close_on_exec);

void tree_describe_device(unsigned minor, struct stat *status);
