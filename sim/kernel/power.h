/* The two things that a capture borrows from the whole device: the stable pstate and the reserved VMID. */
#pragma once

#include "sim/kernel/ioctl.h"

struct context;
struct vm;

/* An AMDGPU_CTX_STABLE_PSTATE_* value. Needs no lock. */
unsigned power_pstate(void);

int power_set_pstate(const struct context *context, unsigned pstate);

/* Puts back the level that the context found, if it is the owner. */
void power_release_pstate(const struct context *context);

void power_release_vmid(struct vm *vm);

ioctl_handler power_vmid_ioctl;
