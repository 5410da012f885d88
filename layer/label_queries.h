/* A device's timestamp queries for labels, lent to recordings in blocks. Safe from any thread. */
#pragma once

#include "common/array.h"

#include <pthread.h>
#include <vulkan/vulkan_core.h>

#define QUERIES_PER_BLOCK 64

struct device;

struct query_run {
    VkQueryPool pool;
    uint32_t first, count;
};

typedef ARRAY(struct query_run) query_run_list;

struct label_queries {
    pthread_mutex_t lock;
    ARRAY(VkQueryPool) pools;
    query_run_list spare_blocks;

    /* A timestamp in a multiview pass takes a query for each view. These are the most of any pass so far, less one. */
    _Atomic uint32_t extra_views;
};

/* Before the device is destroyed. No block may be out. */
void label_queries_finish(struct device *device);

/* A block is not reset. False when memory runs out. */
bool label_queries_take(struct device *device, struct query_run *block);
void label_queries_return(struct device *device, const query_run_list *blocks);

void label_queries_note_views(struct device *device, uint32_t view_mask);
