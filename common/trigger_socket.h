/* How `sqtt trigger` reaches a program: one question and one answer on a Unix socket. The socket has an abstract name,
 * which goes with the process however it ends, and is seen from inside Steam's container too. */
#pragma once

#include "common/ranges.h"

#include <limits.h>
#include <sys/socket.h>
#include <sys/un.h>

#define TRIGGER_NAME_BYTES 64
#define TRIGGER_ANY_UNIT UNIT_COUNT

/* Both have one layout in 32 and 64 bits. A change to either needs a new number in the socket's name. */
struct trigger_question {
    uint32_t unit; /* enum unit, or TRIGGER_ANY_UNIT */
    uint32_t count;
};

struct trigger_answer {
    char outcome;        /* enum outcome */
    char path[PATH_MAX]; /* Empty if nothing was saved. */
    struct problem problem;
};

/* A program that listens. */
struct trigger_target {
    int pid;
    uint64_t serial; /* Programs in two containers can have one pid. */
    char name[TRIGGER_NAME_BYTES];
};
typedef ARRAY(struct trigger_target) trigger_target_list;

/* Cuts `name` to fit. */
void trigger_target_name(struct trigger_target *target, const char *name);

/* Both give a descriptor that does not block, or -1 and errno. */
int trigger_socket_listen(const struct trigger_target *self);
int trigger_socket_connect(const struct trigger_target *target);

/* An abstract name has no permissions, so each end asks who the other is. */
bool trigger_peer_is_this_user(int fd);

/* This user's, from the kernel's list of sockets. */
bool trigger_targets_list(trigger_target_list *targets, struct problem *problem);
