/* The ioctl entry point. Validation and errno values follow Linux 6.12. */
#pragma once

#include <stdint.h>

struct descriptor;
struct file;

/* `argument` is a private copy, zero-extended to the kernel's size. Returns 0 or a negative errno. */
typedef int ioctl_handler(struct file *file, void *argument);

int ioctl_dispatch(struct descriptor *descriptor, uint32_t request, void *argument);
