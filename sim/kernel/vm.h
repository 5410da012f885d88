/* A file's GPU address space. As in the kernel, unmapping takes effect only after the jobs already submitted. */
#pragma once

#include "sim/kernel/buffer.h"

#define VA_MASK ((UINT64_C(1) << 48) - 1)
#define VA_HOLE_START (UINT64_C(1) << 47)
#define VA_HOLE_END UINT64_C(0xffff800000000000)

/* Constant, apart from the last two fields, so a job reads the mappings that it has found without the lock. */
struct mapping {
    uint64_t start, end, offset_bytes;
    struct buffer *buffer; /* NULL for the unbound part of a sparse resource. */
    bool writable;
    uint64_t last_job_serial; /* Once unmapped: the last job that still sees it. */
    struct mapping *next_unmapped;
};

struct vm {
    struct mapping **mappings; /* Sorted. */
    size_t count, capacity;
    struct mapping *unmapped; /* The latest first. */
    uint64_t last_job_serial;
    bool has_reserved_vmid;
};

/* The end of the usable addresses, in 48 bits. */
uint64_t vm_top(void);

/* The result, or NULL, stays valid until that job ends. */
const struct mapping *vm_find(const struct vm *vm, uint64_t address, uint64_t job_serial);

void vm_unmap_buffer(struct vm *vm, const struct buffer *buffer);

/* Frees the unmapped ranges that no job sees any more. */
void vm_collect(struct vm *vm);
void vm_finish(struct vm *vm);

ioctl_handler vm_map_ioctl;
