#include "views/name_tree.h"

#include "common/hash.h"

#include <stdio.h>

#define LONGEST_NAME_BYTES 4096
#define SEPARATOR " / "

struct name_entry {
    UT_hash_handle hh;
    uint32_t node;
    char key[]; /* The parent's index, then the name. */
};

void name_tree_finish(struct name_tree *tree)
{
    free(tree->nodes.items);
    HASH_FREE_ALL(tree->entries);
}

uint32_t name_tree_node(struct name_tree *tree, uint32_t parent, const char *name)
{
    char key[sizeof(parent) + LONGEST_NAME_BYTES];
    size_t key_bytes = sizeof(parent) + strnlen(name, LONGEST_NAME_BYTES);
    memcpy(key, &parent, sizeof(parent));
    memcpy(key + sizeof(parent), name, key_bytes - sizeof(parent));
    struct name_entry *entry;
    HASH_FIND(hh, tree->entries, key, key_bytes, entry);
    if (entry)
        return entry->node;

    entry = ARRAY_RESERVE(&tree->nodes, 1) ? calloc(1, sizeof(*entry) + key_bytes + 1) : NULL;
    if (!entry)
        return NO_INDEX;
    memcpy(entry->key, key, key_bytes);
    HASH_ADD_KEYPTR(hh, tree->entries, entry->key, key_bytes, entry);
    if (!entry->hh.tbl) {
        free(entry);
        return NO_INDEX;
    }
    entry->node = tree->nodes.count++;
    tree->nodes.items[entry->node] = (struct name_node){parent, entry->key + sizeof(parent)};
    return entry->node;
}

/* Engines wrap each frame in a label such as "Frame 1234", under which no two frames would have a path in common. */
static const char *without_frame_number(const char *name, char buffer[LONGEST_NAME_BYTES])
{
    for (const char *word = name; (word = strcasestr(word, "frame")); word++) {
        const char *number = word + strlen("frame");
        number += strspn(number, " _-:#=([");
        size_t digits = strspn(number, "0123456789");
        if (digits) {
            snprintf(buffer, LONGEST_NAME_BYTES, "%.*sN%s", (int)(number - name), name, number + digits);
            return buffer;
        }
    }
    return name;
}

uint32_t *name_tree_add_labels(struct name_tree *tree, uint32_t root, const struct model *model)
{
    uint32_t *nodes = calloc(model->labels.count + 1, sizeof(*nodes));
    for (size_t i = 0; nodes && i < model->labels.count; i++) {
        const struct model_label *label = &model->labels.items[i];
        char buffer[LONGEST_NAME_BYTES];
        nodes[i] = name_tree_node(tree, label->parent == NO_INDEX ? root : nodes[label->parent],
                                  without_frame_number(label->name, buffer));
        if (nodes[i] == NO_INDEX) {
            free(nodes);
            return NULL;
        }
    }
    return nodes;
}

char *name_tree_path(const struct name_tree *tree, uint32_t root, uint32_t node)
{
    const struct name_node *nodes = tree->nodes.items;
    size_t length = strlen(nodes[node].name);
    for (uint32_t above = nodes[node].parent; above != root; above = nodes[above].parent)
        length += strlen(nodes[above].name) + strlen(SEPARATOR);
    char *path = calloc(length + 1, 1);
    for (uint32_t at = node; path && at != root; at = nodes[at].parent) {
        if (at != node)
            memcpy(path + (length -= strlen(SEPARATOR)), SEPARATOR, sizeof(SEPARATOR) - 1);
        size_t name_bytes = strlen(nodes[at].name);
        memcpy(path + (length -= name_bytes), nodes[at].name, name_bytes);
    }
    return path;
}
