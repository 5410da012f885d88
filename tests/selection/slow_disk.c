/* Preloaded, it holds back the naming of files until the working directory has a file called "disk-is-free". */
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

__attribute__((visibility("default"))) int linkat(int fromfd, const char *from, int tofd, const char *to, int flags)
{
    fputs("the disk is busy\n", stderr);
    while (access("disk-is-free", F_OK) != 0)
        usleep(10000);
    return (int)syscall(SYS_linkat, fromfd, from, tofd, to, flags);
}
