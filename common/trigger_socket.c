#include "common/trigger_socket.h"

#include "common/text.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define USER_PREFIX "sqtt-1/%u/"
#define SOCKET_LIST "/proc/net/unix"
#define LISTENING_FLAG " 00010000 "
#define BACKLOG 64

void trigger_target_name(struct trigger_target *target, const char *name)
{
    snprintf(target->name, sizeof(target->name), "%.*s", TRIGGER_NAME_BYTES - 1, name);
    text_make_printable(target->name);
}

static int open_socket(const struct trigger_target *target, bool listens)
{
    struct sockaddr_un address = {AF_UNIX, ""};
    snprintf(address.sun_path + 1, sizeof(address.sun_path) - 1, USER_PREFIX "%d/%" PRIx64 "/", geteuid(), target->pid,
             target->serial);
    strncat(address.sun_path + 1, target->name, sizeof(address.sun_path) - 2 - strlen(address.sun_path + 1));
    socklen_t size_bytes = offsetof(struct sockaddr_un, sun_path) + 1 + strlen(address.sun_path + 1);

    int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0 || (listens ? bind(fd, (struct sockaddr *)&address, size_bytes) == 0 && listen(fd, BACKLOG) == 0
                           : connect(fd, (struct sockaddr *)&address, size_bytes) == 0))
        return fd;
    int error = errno;
    close(fd);
    errno = error;
    return -1;
}

int trigger_socket_listen(const struct trigger_target *self)
{
    return open_socket(self, true);
}

int trigger_socket_connect(const struct trigger_target *target)
{
    return open_socket(target, false);
}

bool trigger_peer_is_this_user(int fd)
{
    struct ucred peer;
    return getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof(peer)}) == 0 && peer.uid == geteuid();
}

static bool parse_target(struct trigger_target *target, char *text)
{
    target->pid = (int)strtol(text, &text, 10);
    if (*text++ != '/')
        return false;
    target->serial = strtoull(text, &text, 16);
    if (*text++ != '/')
        return false;
    trigger_target_name(target, strsep(&text, "\n"));
    return true;
}

static int compare_targets(const void *first, const void *second)
{
    const struct trigger_target *a = first, *b = second;
    return a->pid != b->pid ? compare_numbers(a->pid, b->pid) : compare_numbers(a->serial, b->serial);
}

bool trigger_targets_list(trigger_target_list *targets, struct problem *problem)
{
    FILE *list = fopen(SOCKET_LIST, "re");
    if (!list)
        return problem_set(problem, "cannot read " SOCKET_LIST ": %s", strerror(errno));
    char prefix[32], line[512];
    snprintf(prefix, sizeof(prefix), " @" USER_PREFIX, geteuid());
    bool whole = true;
    targets->count = 0;
    while (whole && fgets(line, sizeof(line), list)) {
        char *name = strstr(line, prefix);
        struct trigger_target target;
        if (name && strstr(line, LISTENING_FLAG) && parse_target(&target, name + strlen(prefix)))
            whole = ARRAY_PUSH(targets, target);
    }
    fclose(list);
    /* The list can repeat a line while other sockets come and go. */
    ARRAY_SORT_UNIQUE(targets, compare_targets);
    return whole || problem_no_memory(problem);
}
