/* The driver's own libdrm device, whose address space our buffers and jobs share. */
#pragma once

#include "common/problem.h"
#include "gpu/info.h"

#include <amdgpu.h>

#define LIBDRM_CALLS(X)           \
    X(amdgpu_device_initialize)   \
    X(amdgpu_device_deinitialize) \
    X(amdgpu_device_get_fd)       \
    X(amdgpu_va_range_alloc)      \
    X(amdgpu_va_range_free)

struct shared_device {
    int fd;
    void *library;
    amdgpu_device_handle handle;
#define LIBDRM_POINTER(name) __typeof__(&(name)) name;
    LIBDRM_CALLS(LIBDRM_POINTER)
    struct spare_buffers *spares; /* May be NULL. */
    char description[128];
    int drm_minor; /* 0 if the kernel does not tell. */
    struct gpu_info info;
};

/* `fd` is the one that the tap saw the driver use. Call shared_device_finish whatever the result. */
bool shared_device_init(struct shared_device *device, int fd, struct problem *problem);
void shared_device_finish(struct shared_device *device);

/* The first step of shared_device_init, which needs only `fd`, and holds nothing. */
bool shared_device_identify(struct shared_device *device, struct problem *problem);

/* The current clock, or 0 if the kernel does not tell. `sensor` is an AMDGPU_INFO_SENSOR. */
uint32_t shared_device_clock_mhz(const struct shared_device *device, uint32_t sensor);
