#include "amdgpu/claim.h"

#include "amdgpu/kernel.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#define LEVEL_FILE "power_dpm_force_performance_level"
#define ISOLATION_FILE "enforce_isolation"

struct sysfs_path {
    char text[NAME_MAX + 128];
};

static struct sysfs_path sysfs_path(int fd, const char *name)
{
    struct sysfs_path path;
    struct stat status = {0};
    fstat(fd, &status);
    snprintf(path.text, sizeof(path.text), "/sys/dev/char/%u:%u/device/%s", major(status.st_rdev),
             minor(status.st_rdev), name);
    return path;
}

/* The same file, under the name by which users know it. */
static struct sysfs_path card_path(int fd, const char *name)
{
    struct sysfs_path path = sysfs_path(fd, name);
    DIR *nodes = opendir(sysfs_path(fd, "drm").text);
    if (!nodes)
        return path;
    for (struct dirent *node; (node = readdir(nodes));)
        if (strncmp(node->d_name, "card", 4) == 0)
            snprintf(path.text, sizeof(path.text), "/sys/class/drm/%s/device/%s", node->d_name, name);
    closedir(nodes);
    return path;
}

/* A missing file reads as empty. */
static void read_sysfs(int fd, const char *name, char *text, size_t size)
{
    int file = open(sysfs_path(fd, name).text, O_RDONLY | O_CLOEXEC);
    ssize_t length = file >= 0 ? read(file, text, size - 1) : 0;
    text[length > 0 ? length : 0] = '\0';
    if (file >= 0)
        close(file);
}

/* The trace registers are the whole GPU's, and newer kernels give one VMID to all who ask. So that two programs under
 * this layer never trace together, each locks a sysfs file of the GPU, which any user can open. */
static bool lock_gpu(struct claim *claim, int fd, struct problem *problem)
{
    claim->lock_fd = open(sysfs_path(fd, LEVEL_FILE).text, O_RDONLY | O_CLOEXEC);
    if (claim->lock_fd < 0 || flock(claim->lock_fd, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
        return true;
    problem_set(problem, "another process is tracing this GPU");
    return problem_advise(problem, "capture one program at a time");
}

static bool check_isolation(int fd, struct problem *problem)
{
    char partitions[64];
    read_sysfs(fd, ISOLATION_FILE, partitions, sizeof(partitions));
    if (!strpbrk(partitions, "123456789"))
        return true;
    problem_set(problem, "the kernel isolates processes, which puts them all on the VMID that a trace needs");
    return problem_advise(problem, "as root, write 0 to %.200s", card_path(fd, ISOLATION_FILE).text);
}

static bool create_context(struct claim *claim, int fd, struct problem *problem)
{
    int error = kernel_context_create(fd, claim->priority, &claim->context_id);
    return !error || problem_set(problem, "the kernel gives no GPU context: %s", strerror(error));
}

static bool clocks_are_pinned(const struct claim *claim, int fd)
{
    union drm_amdgpu_ctx answer;
    if (kernel_context_call(fd, claim->context_id, AMDGPU_CTX_OP_GET_STABLE_PSTATE, 0, &answer) == 0)
        return answer.out.pstate.flags != AMDGPU_CTX_STABLE_PSTATE_NONE;
    /* Before Linux 5.18 only root can pin them, through this file. */
    char level[64];
    read_sysfs(fd, LEVEL_FILE, level, sizeof(level));
    return strstr(level, "profile") != NULL;
}

/* Some chips hang when traced outside a profile level. Any such level will do, and setting one can have no effect. */
static bool pin_clocks(const struct claim *claim, int fd, enum clocks clocks, struct problem *problem)
{
    if (clocks_are_pinned(claim, fd))
        return true;
    union drm_amdgpu_ctx answer;
    uint32_t level = clocks == CLOCKS_PEAK ? AMDGPU_CTX_STABLE_PSTATE_PEAK : AMDGPU_CTX_STABLE_PSTATE_STANDARD;
    int error = kernel_context_call(fd, claim->context_id, AMDGPU_CTX_OP_SET_STABLE_PSTATE, level, &answer);
    if (!error && clocks_are_pinned(claim, fd))
        return true;
    problem_set(problem, "the GPU's clocks cannot be pinned (%s)",
                error == EBUSY ? "another profiler controls them"
                : error        ? strerror(error)
                               : "the request had no effect");
    return problem_advise(problem, "as root, write profile_%s to %.200s", clocks == CLOCKS_PEAK ? "peak" : "standard",
                          card_path(fd, LEVEL_FILE).text);
}

static int vmid_call(int fd, uint32_t operation)
{
    return kernel_call(fd, DRM_IOCTL_AMDGPU_VM, &(union drm_amdgpu_vm){.in.op = operation});
}

/* The trace is written through the VMID of our start job, which could otherwise pass to another process. */
static bool reserve_vmid(struct claim *claim, int fd, struct problem *problem)
{
    int error = vmid_call(fd, AMDGPU_VM_OP_RESERVE_VMID);
    claim->vmid_reserved = !error;
    if (!error)
        return true;
    problem_set(problem, "the GPU's VMID cannot be reserved (%s)", strerror(error));
    return problem_advise(problem, "close other profilers and GPU debuggers");
}

bool claim_check_radv_mode(struct problem *problem)
{
    const char *modes = getenv("MESA_VK_TRACE");
    if (!(modes && strstr(modes, "rgp")) && !getenv("RADV_THREAD_TRACE") && !getenv("RADV_THREAD_TRACE_TRIGGER"))
        return true;
    problem_set(problem, "RADV's own trace mode is on, and this layer yields to it");
    return problem_advise(problem, "unset MESA_VK_TRACE and RADV_THREAD_TRACE");
}

bool claim_init(struct claim *claim, int fd, int32_t priority, enum clocks clocks, struct problem *problem)
{
    *claim = (struct claim){.lock_fd = -1, .priority = priority};
    if (check_isolation(fd, problem) && lock_gpu(claim, fd, problem) && create_context(claim, fd, problem) &&
        pin_clocks(claim, fd, clocks, problem) && reserve_vmid(claim, fd, problem))
        return true;
    claim_finish(claim, fd);
    return false;
}

void claim_finish(struct claim *claim, int fd)
{
    /* Nobody will come back for these, so a refusal gets a second try. */
    for (unsigned tries = 0; claim->vmid_reserved && tries < 2; tries++)
        claim->vmid_reserved = vmid_call(fd, AMDGPU_VM_OP_UNRESERVE_VMID) != 0;
    /* Only freeing the context gives the clocks back. */
    for (unsigned tries = 0; claim->context_id && tries < 2; tries++)
        if (kernel_context_free(fd, claim->context_id) == 0)
            claim->context_id = 0;
    if (claim->lock_fd >= 0) {
        /* Closing alone would leave the lock with any child that was forked meanwhile. */
        flock(claim->lock_fd, LOCK_UN);
        close(claim->lock_fd);
    }
    *claim = (struct claim){.lock_fd = -1};
}
