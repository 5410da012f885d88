/* Preloaded in front of the simulator. Its GPU does not say that it is simulated, and under CLOSED_NODES is not ours.
 */
#include <dlfcn.h>
#include <drm.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define EXPORTED __attribute__((visibility("default")))

EXPORTED int other_ioctl(int fd, unsigned long request, void *argument) __asm__("ioctl");
EXPORTED int other_open(const char *path, int flags, int mode) __asm__("open64");

int other_ioctl(int fd, unsigned long request, void *argument)
{
    int result = ((int (*)(int, unsigned long, ...))dlsym(RTLD_NEXT, "ioctl"))(fd, request, argument);
    const struct drm_version *version = argument;
    if (result == 0 && request == DRM_IOCTL_VERSION && version->desc) {
        char *word = memmem(version->desc, version->desc_len, "simulated", strlen("simulated"));
        if (word)
            memset(word, 'x', strlen("simulated"));
    }
    return result;
}

int other_open(const char *path, int flags, int mode)
{
    if (getenv("CLOSED_NODES") && strstr(path, "/dev/dri/") == path) {
        errno = EACCES;
        return -1;
    }
    return ((int (*)(const char *, int, ...))dlsym(RTLD_NEXT, "open64"))(path, flags, mode);
}
