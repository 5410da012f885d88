/* File descriptors that stand for kernel objects. Each is one end of a socket pair: the inode identifies it through
 * any dup(), the other end sees the last close, and a byte makes a sync file poll as signalled. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

enum descriptor_kind {
    DESCRIPTOR_DEVICE,
    DESCRIPTOR_BUFFER,
    DESCRIPTOR_SYNCOBJ,
    DESCRIPTOR_SYNC_FILE,
};

struct descriptor {
    enum descriptor_kind kind;
    union {
        struct file *file;
        struct buffer *buffer;
        struct syncobj *syncobj;
        struct fence *fence;
    };
    ino_t inode;
    int other_end;
    bool announced;
    struct descriptor *next;
};

/* Returns the descriptor, which takes a reference to any object but a file, or a negative errno. */
int descriptor_create(struct descriptor object, bool close_on_exec);

/* Needs no lock. 0 if the descriptor cannot be the simulator's. */
ino_t descriptor_inode(int fd);

struct descriptor *descriptor_find(ino_t inode);
struct descriptor *descriptor_find_kind(int fd, enum descriptor_kind kind);
void descriptor_release_if_closed(struct descriptor *descriptor);

/* Makes the sync files whose fences have signalled readable. */
void descriptor_announce_fences(void);
