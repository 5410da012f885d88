/* Numbers for nested names, so that labels with the same path count as one, in any frame and in any capture. */
#pragma once

#include "analysis/model.h"

struct name_node {
    uint32_t parent; /* A lower index, or NO_INDEX. */
    const char *name;
};

/* A zeroed tree is empty. It keeps copies of the names. */
struct name_tree {
    ARRAY(struct name_node) nodes;
    struct name_entry *entries;
};

void name_tree_finish(struct name_tree *tree);

/* Adds the node if it is new. NO_INDEX when memory runs out. */
uint32_t name_tree_node(struct name_tree *tree, uint32_t parent, const char *name);

/* The node of each of the model's labels, below `root`, for the caller to free. NULL when memory runs out. */
uint32_t *name_tree_add_labels(struct name_tree *tree, uint32_t root, const struct model *model);

/* The names from below `root` down to the node, joined by " / ", for the caller to free. NULL when memory runs out. */
char *name_tree_path(const struct name_tree *tree, uint32_t root, uint32_t node);
