/* What a trace needs of the whole GPU: pinned clocks, the reserved VMID and a context for our jobs.
 * The kernel takes all of it back if the process dies. */
#pragma once

#include "common/settings.h"

struct claim {
    int lock_fd;
    uint32_t context_id; /* 0: none. */
    int32_t priority;
    bool vmid_reserved;
};

/* Two tracers must never drive the hardware together. */
bool claim_check_radv_mode(struct problem *problem);

/* On failure nothing is held, and the GPU has run nothing. */
bool claim_init(struct claim *claim, int fd, int32_t priority, enum clocks clocks, struct problem *problem);
void claim_finish(struct claim *claim, int fd);
