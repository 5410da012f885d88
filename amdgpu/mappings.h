/* The driver's GPU mappings that the GPU cannot write, which is where RADV keeps its IBs and shaders. */
#pragma once

#include <amdgpu_drm.h>
#include <stddef.h>
#include <stdint.h>

struct mappings {
    void *tree;
};

/* Takes a GEM_VA call that succeeded. A mapping for which there is no memory is merely unknown. */
void mappings_note(struct mappings *mappings, const struct drm_amdgpu_gem_va *change);

/* Lets the CPU see from `address` to the end of its mapping, until the mappings next change. NULL if it cannot. */
const void *mappings_view(struct mappings *mappings, int fd, uint64_t address, size_t *size_bytes);

void mappings_drop_views(struct mappings *mappings);
void mappings_finish(struct mappings *mappings);

/* Copies out of a view. Its memory is write-combined, where ordinary loads are uncached and very slow. */
void mappings_copy(void *destination, const void *view, size_t size_bytes);
