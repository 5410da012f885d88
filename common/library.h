/* Libraries that are opened at run time. A list macro, LIST(X), names the symbols of each. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* LIST(LIBRARY_POINTER) gives the first members of a struct. */
#define LIBRARY_POINTER(name) __typeof__(&(name)) name;
#define LIBRARY_NAME(name) #name,

/* Fills that struct. False if the library or a symbol is missing. `flags` are added to dlopen's. */
#define LIBRARY_LOAD(pointers, LIST, file, flags) \
    library_load(pointers, (const char *const[]){LIST(LIBRARY_NAME) NULL}, file, flags)

bool library_load(void *pointers, const char *const *names, const char *file, int flags);
