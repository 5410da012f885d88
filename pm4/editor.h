/* Makes a copy of a driver's IB with RGP markers in it. Chains and calls are followed and flattened into the copy. */
#pragma once

#include "pm4/marking.h"

/* The most that the editor asks `new_block` for. */
#define EDITOR_BLOCK_DWORDS (256 * 1024)

struct pm4_ib {
    uint64_t address;
    uint32_t dwords;
};

/* GPU memory for copies. The editor advances it past what it uses, so that it can serve several IBs. */
struct pm4_block {
    uint32_t *dwords;
    uint64_t address;
    uint32_t capacity;
};

struct pm4_editor {
    /* The IB's packets, valid until the next read at the same depth (0, or 1 in a call). NULL unless the IB lies in
     * memory that the GPU cannot write, where what we read is what it would run. */
    const uint32_t *(*read)(void *user, struct pm4_ib ib, unsigned depth);
    /* Fills in `block` with EDITOR_BLOCK_DWORDS aligned dwords. */
    bool (*new_block)(void *user, struct pm4_block *block);
    /* The label script with this id, valid until the next call. It is empty if there is none. */
    const char *(*read_script)(void *user, uint32_t id, size_t *size_bytes);
    void *user;
    uint64_t anchor_address;
    bool enables_compute_counters; /* Streaming counters are running. */
    struct pm4_block block;
    char refusal[96];
};

enum pm4_edit_result {
    PM4_EDITED,
    PM4_NOTHING_TO_MARK,
    PM4_REFUSED, /* The editor's `refusal` says why. */
};

/* Changes `ib` to the copy only when the result is PM4_EDITED. */
enum pm4_edit_result pm4_edit(struct pm4_editor *editor, struct marking *marking, enum pm4_ring ring,
                              struct pm4_ib *ib);
