/* Redirects the `ioctl` import of RADV and of libdrm, inside this process. */
#pragma once

typedef int ioctl_function(int fd, unsigned long request, ...);

/* Points every such import at `to`. If `from` is not NULL, only those that point there now. */
void imports_redirect_ioctl(ioctl_function *from, ioctl_function *to);
