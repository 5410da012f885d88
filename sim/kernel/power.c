#include "sim/kernel/power.h"

#include "sim/engine/trace.h"
#include "sim/kernel/device.h"
#include "sim/report.h"

#include <amdgpu_drm.h>
#include <errno.h>

#define NEVER_SET (-1)

static _Atomic int level = NEVER_SET;
static const struct context *owner;
static unsigned level_before_owner;

unsigned power_pstate(void)
{
    int now = level;
    return now == NEVER_SET ? settings.forced_pstate : (unsigned)now;
}

static void force_level(unsigned pstate)
{
    if (settings.pstate_stuck || pstate == power_pstate())
        return;
    if (pstate == AMDGPU_CTX_STABLE_PSTATE_NONE && trace_running_in(NULL))
        violation("the profile pstate was dropped while tracing");
    level = (int)pstate;
    report_kernel_effect("pstate %s", pstate_names[pstate]);
}

int power_set_pstate(const struct context *context, unsigned pstate)
{
    if (settings.pstate_busy || (owner && owner != context))
        return -EBUSY;
    /* Asking for the present level does not make an owner. */
    if (!owner && pstate != power_pstate()) {
        owner = context;
        level_before_owner = power_pstate();
    }
    force_level(pstate);
    return 0;
}

void power_release_pstate(const struct context *context)
{
    if (owner != context)
        return;
    force_level(level_before_owner);
    owner = NULL;
}

void power_release_vmid(struct vm *vm)
{
    if (!vm->has_reserved_vmid)
        return;
    if (trace_running_in(vm))
        violation("the reserved VMID was dropped while tracing");
    vm->has_reserved_vmid = false;
    report_kernel_effect("vmid unreserve");
}

int power_vmid_ioctl(struct file *file, void *argument)
{
    const union drm_amdgpu_vm *args = argument;
    if (args->in.flags)
        return -EINVAL;
    if (args->in.op == AMDGPU_VM_OP_UNRESERVE_VMID) {
        power_release_vmid(&file->vm);
        return 0;
    }
    if (args->in.op != AMDGPU_VM_OP_RESERVE_VMID || settings.vmid_taken)
        return -EINVAL;
    if (!file->vm.has_reserved_vmid)
        report_kernel_effect("vmid reserve");
    file->vm.has_reserved_vmid = true;
    return 0;
}
