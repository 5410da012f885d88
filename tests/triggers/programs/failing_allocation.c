/* Linked with the layer's own objects, under --wrap, to give a layer in which one chosen allocation fails. */
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

static _Atomic long remaining;
static atomic_bool reached;

/* The one that is `serial` from now will fail, or none for 0. Returns whether the one before it was reached. */
__attribute__((visibility("default"))) bool sqtt_fail_allocation(long serial)
{
    remaining = serial;
    return atomic_exchange(&reached, false);
}

__attribute__((constructor)) static void read_variable(void)
{
    const char *serial = getenv("FAIL_ALLOCATION");
    sqtt_fail_allocation(serial ? strtol(serial, NULL, 10) : 0);
}

static bool fails(void)
{
    if (remaining-- != 1)
        return false;
    reached = true;
    dprintf(2, "an allocation fails\n");
    errno = ENOMEM;
    return true;
}

#define WRAP(type, name, parameters, arguments, failure)      \
    type __real_##name parameters;                            \
    type __wrap_##name parameters                             \
    {                                                         \
        return fails() ? (failure) : __real_##name arguments; \
    }

WRAP(void *, malloc, (size_t size), (size), NULL)
WRAP(void *, calloc, (size_t count, size_t size), (count, size), NULL)
WRAP(void *, realloc, (void *old, size_t size), (old, size), NULL)
WRAP(void *, reallocarray, (void *old, size_t count, size_t size), (old, count, size), NULL)
WRAP(char *, strdup, (const char *text), (text), NULL)
WRAP(FILE *, open_memstream, (char **text, size_t *size), (text, size), NULL)
WRAP(int, pthread_create, (pthread_t * thread, const pthread_attr_t *how, void *(*run)(void *), void *argument),
     (thread, how, run, argument), EAGAIN)
