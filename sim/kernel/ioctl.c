#include "sim/kernel/ioctl.h"

#include "sim/kernel/buffer.h"
#include "sim/kernel/buffer_list.h"
#include "sim/kernel/context.h"
#include "sim/kernel/descriptor.h"
#include "sim/kernel/device.h"
#include "sim/kernel/faults.h"
#include "sim/kernel/info.h"
#include "sim/kernel/power.h"
#include "sim/kernel/submit.h"
#include "sim/kernel/syncobj.h"

#include <amdgpu_drm.h>
#include <errno.h>
#include <string.h>

#define HANDLER(name) [_IOC_NR(DRM_IOCTL_##name)]

static ioctl_handler *const handlers[1 << _IOC_NRBITS] = {
    HANDLER(VERSION) = info_version_ioctl,
    HANDLER(GET_CLIENT) = info_client_ioctl,
    HANDLER(GET_CAP) = info_capability_ioctl,
    HANDLER(GEM_CLOSE) = buffer_close_ioctl,
    HANDLER(PRIME_HANDLE_TO_FD) = buffer_export_ioctl,
    HANDLER(PRIME_FD_TO_HANDLE) = buffer_import_ioctl,
    HANDLER(SYNCOBJ_CREATE) = syncobj_create_ioctl,
    HANDLER(SYNCOBJ_DESTROY) = syncobj_destroy_ioctl,
    HANDLER(SYNCOBJ_HANDLE_TO_FD) = syncobj_export_ioctl,
    HANDLER(SYNCOBJ_FD_TO_HANDLE) = syncobj_import_ioctl,
    HANDLER(SYNCOBJ_WAIT) = syncobj_wait_ioctl,
    HANDLER(SYNCOBJ_RESET) = syncobj_reset_ioctl,
    HANDLER(SYNCOBJ_SIGNAL) = syncobj_signal_ioctl,
    HANDLER(SYNCOBJ_TIMELINE_WAIT) = syncobj_timeline_wait_ioctl,
    HANDLER(SYNCOBJ_QUERY) = syncobj_query_ioctl,
    HANDLER(SYNCOBJ_TRANSFER) = syncobj_transfer_ioctl,
    HANDLER(SYNCOBJ_TIMELINE_SIGNAL) = syncobj_timeline_signal_ioctl,
    HANDLER(AMDGPU_GEM_CREATE) = buffer_create_ioctl,
    HANDLER(AMDGPU_GEM_USERPTR) = buffer_wrap_ioctl,
    HANDLER(AMDGPU_GEM_MMAP) = buffer_mmap_ioctl,
    HANDLER(AMDGPU_GEM_METADATA) = buffer_metadata_ioctl,
    HANDLER(AMDGPU_GEM_WAIT_IDLE) = buffer_wait_idle_ioctl,
    HANDLER(AMDGPU_GEM_OP) = buffer_op_ioctl,
    HANDLER(AMDGPU_GEM_VA) = vm_map_ioctl,
    HANDLER(AMDGPU_BO_LIST) = buffer_list_ioctl,
    HANDLER(AMDGPU_CTX) = context_ioctl,
    HANDLER(AMDGPU_WAIT_CS) = context_wait_ioctl,
    HANDLER(AMDGPU_CS) = submit_ioctl,
    HANDLER(AMDGPU_INFO) = info_ioctl,
    HANDLER(AMDGPU_VM) = power_vmid_ioctl,
};

int ioctl_dispatch(struct descriptor *descriptor, uint32_t request, void *argument)
{
    if (device_is_inherited())
        return -ENODEV;
    if (descriptor->kind == DESCRIPTOR_SYNC_FILE)
        return sync_file_ioctl(descriptor->fence, request, argument);
    if (descriptor->kind != DESCRIPTOR_DEVICE || _IOC_TYPE(request) != DRM_IOCTL_BASE)
        return -ENOTTY;
    if (scheduler_resets().unplugged)
        return -ENODEV;
    if (fault_hits_call(request, argument))
        return -EIO;

    uint64_t copy[64] = {0};
    size_t size_bytes = _IOC_SIZE(request);
    ioctl_handler *handler = handlers[_IOC_NR(request)];
    if (!handler || size_bytes > sizeof(copy))
        return -EINVAL;
    if (!argument)
        return -EFAULT;
    if (request & IOC_IN)
        memcpy(copy, argument, size_bytes);
    int result = handler(descriptor->file, copy);
    if (request & IOC_OUT)
        memcpy(argument, copy, size_bytes);
    return result;
}
