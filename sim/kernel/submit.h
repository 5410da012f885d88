/* DRM_IOCTL_AMDGPU_CS: checks the chunks and queues a job. Like the kernel, it never reads an IB. */
#pragma once

#include "sim/kernel/ioctl.h"

ioctl_handler submit_ioctl;
