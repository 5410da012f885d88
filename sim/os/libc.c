#include "sim/os/libc.h"

#include <dlfcn.h>
#include <pthread.h>

static struct libc next;

static void look_up(void)
{
    next = (struct libc){
        .openat = dlsym(RTLD_NEXT, "openat64"),
        .fopen = dlsym(RTLD_NEXT, "fopen64"),
        .close = dlsym(RTLD_NEXT, "close"),
        .fstatat = dlsym(RTLD_NEXT, "fstatat64"),
        .fstat = dlsym(RTLD_NEXT, "fstat64"),
        .access = dlsym(RTLD_NEXT, "access"),
        .readlink = dlsym(RTLD_NEXT, "readlink"),
        .realpath = dlsym(RTLD_NEXT, "realpath"),
        .opendir = dlsym(RTLD_NEXT, "opendir"),
        .readdir = dlsym(RTLD_NEXT, "readdir64"),
        .closedir = dlsym(RTLD_NEXT, "closedir"),
        .ioctl = dlsym(RTLD_NEXT, "ioctl"),
        .mmap = dlsym(RTLD_NEXT, "mmap64"),
        .write = dlsym(RTLD_NEXT, "write"),
        .lseek = dlsym(RTLD_NEXT, "lseek64"),
    };
}

const struct libc *libc(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, look_up);
    return &next;
}
