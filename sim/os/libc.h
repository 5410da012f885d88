/* The C library's own versions of the functions that the simulator replaces. */
#pragma once

#include <dirent.h>
#include <stdio.h>
#include <sys/stat.h>

struct libc {
    int (*openat)(int directory, const char *path, int flags, ...);
    FILE *(*fopen)(const char *path, const char *mode);
    int (*close)(int fd);
    int (*fstatat)(int directory, const char *path, struct stat *status, int flags);
    int (*fstat)(int fd, struct stat *status);
    int (*access)(const char *path, int mode);
    ssize_t (*readlink)(const char *path, char *target, size_t size_bytes);
    char *(*realpath)(const char *path, char *resolved);
    DIR *(*opendir)(const char *path);
    struct dirent *(*readdir)(DIR *stream);
    int (*closedir)(DIR *stream);
    int (*ioctl)(int fd, unsigned long request, ...);
    void *(*mmap)(void *address, size_t size_bytes, int protection, int flags, int fd, off_t offset);
    ssize_t (*write)(int fd, const void *data, size_t size_bytes);
    off_t (*lseek)(int fd, off_t offset, int whence);
};

const struct libc *libc(void);

/* Exports `function` under a C library name. The label gets past the headers' own renaming and inline wrappers. */
#define REPLACE(name, function)                                                                                     \
    extern __typeof__(function) replaced_##name __asm__(#name) __attribute__((alias(#function), visibility("defaul" \
                                                                                                           "t")))

/* For a function with a large-file twin. The two are the same only where `long` has 64 bits. */
#if __SIZEOF_LONG__ == 8
#define REPLACE_BOTH(name, name64, function) \
    REPLACE(name, function);                 \
    REPLACE(name64, function)
#else
#define REPLACE_BOTH(name, name64, function) REPLACE(name64, function)
#endif
