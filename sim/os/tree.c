#include "sim/os/tree.h"

#include "sim/kernel/power.h"
#include "sim/os/libc.h"
#include "sim/settings.h"
#include "sim/util.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#define SLOT "0000:04:00.0"
#define PCI "/sys/devices/pci0000:00/" SLOT

static int print_device_id(int fd)
{
    return dprintf(fd, "0x%04x\n", settings.chip->id.device);
}

static int print_revision(int fd)
{
    return dprintf(fd, "0x%02x\n", settings.chip->id.revision);
}

static int print_uevent(int fd)
{
    return dprintf(fd, "DRIVER=amdgpu\nPCI_CLASS=30000\nPCI_ID=1002:%04X\nPCI_SLOT_NAME=" SLOT "\n",
                   settings.chip->id.device);
}

static int print_performance_level(int fd)
{
    return dprintf(fd, "%s\n", pstate_names[power_pstate()]);
}

static int print_isolation(int fd)
{
    return dprintf(fd, "%d\n", settings.isolation);
}

/* clang-format off */
#define DRM_NODE(name, number) \
    {.path = "/dev/dri/" name, .type = S_IFCHR, .minor = (number)}, \
    {.path = "/sys/dev/char/226:" #number, .type = S_IFLNK, .text = PCI "/drm/" name}, \
    {.path = "/sys/class/drm/" name, .type = S_IFLNK, .text = PCI "/drm/" name}, \
    {.path = PCI "/drm/" name, .type = S_IFDIR}, \
    {.path = PCI "/drm/" name "/device", .type = S_IFLNK, .text = PCI}, \
    {.path = PCI "/drm/" name "/uevent", .type = S_IFREG, \
     .text = "MAJOR=226\nMINOR=" #number "\nDEVNAME=dri/" name "\n"}
/* clang-format on */

static const struct node nodes[] = {
    {.path = "/dev/dri", .type = S_IFDIR},
    {.path = "/sys/class/drm", .type = S_IFDIR},
    {.path = "/sys/bus/pci/devices/" SLOT, .type = S_IFLNK, .text = PCI},
    {.path = PCI, .type = S_IFDIR},
    {.path = PCI "/drm", .type = S_IFDIR},
    {.path = PCI "/subsystem", .type = S_IFLNK, .text = "/sys/bus/pci"},
    {.path = PCI "/uevent", .type = S_IFREG, .print = print_uevent},
    {.path = PCI "/vendor", .type = S_IFREG, .text = "0x1002\n"},
    {.path = PCI "/device", .type = S_IFREG, .print = print_device_id},
    {.path = PCI "/revision", .type = S_IFREG, .print = print_revision},
    {.path = PCI "/subsystem_vendor", .type = S_IFREG, .text = "0x1002\n"},
    {.path = PCI "/subsystem_device", .type = S_IFREG, .print = print_device_id},
    {.path = PCI "/power_dpm_force_performance_level", .type = S_IFREG, .print = print_performance_level},
    {.path = PCI "/enforce_isolation", .type = S_IFREG, .print = print_isolation},
    DRM_NODE("card1", 1),
    DRM_NODE("renderD128", 128),
};

static bool is_simulated(const char *path)
{
    static const char *const prefixes[] = {"/dev/dri", "/sys/dev/char/226:", "/sys/class/drm",
                                           ("/sys/bus/pci/devices/" SLOT), (PCI)};
    for (size_t i = 0; path && i < COUNT_OF(prefixes); i++)
        if (!strncmp(path, prefixes[i], strlen(prefixes[i])))
            return true;
    return false;
}

static const struct node *find_exact(const char *path)
{
    for (size_t i = 0; i < COUNT_OF(nodes); i++)
        if (!strcmp(nodes[i].path, path))
            return &nodes[i];
    return NULL;
}

bool tree_find(const char *path, bool follow_last_link, const struct node **node_out)
{
    if (!is_simulated(path))
        return false;
    settings_load();

    char walked[PATH_MAX] = "";
    for (path += strspn(path, "/"); *path;) {
        size_t used = strlen(walked), length = strcspn(path, "/");
        snprintf(walked + used, sizeof(walked) - used, "/%.*s", (int)length, path);
        path += length + strspn(path + length, "/");
        const struct node *node = find_exact(walked);
        if (node && node->type == S_IFLNK && (*path || follow_last_link))
            snprintf(walked, sizeof(walked), "%s", node->text);
    }
    *node_out = find_exact(walked);
    if (!*node_out)
        errno = ENOENT;
    return true;
}

const struct node *tree_next_child(const struct node *directory, const struct node *previous)
{
    size_t length = strlen(directory->path);
    for (const struct node *node = previous ? previous + 1 : nodes; node < nodes + COUNT_OF(nodes); node++)
        if (!strncmp(node->path, directory->path, length) && strrchr(node->path, '/') == node->path + length)
            return node;
    return NULL;
}

int tree_open_file(const struct node *file, bool close_on_exec)
{
    int fd = memfd_create("sqtt-sim", close_on_exec ? MFD_CLOEXEC : 0);
    if (fd < 0)
        return -1;
    if ((file->print ? file->print(fd) : dprintf(fd, "%s", file->text)) < 0 || libc()->lseek(fd, 0, SEEK_SET)) {
        libc()->close(fd);
        return -1;
    }
    return fd;
}

void tree_describe_device(unsigned minor, struct stat *status)
{
    status->st_mode = S_IFCHR | 0666;
    status->st_rdev = makedev(226, minor);
}
