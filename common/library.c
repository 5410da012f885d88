#include "common/library.h"

#include <dlfcn.h>
#include <string.h>

bool library_load(void *pointers, const char *const *names, const char *file, int flags)
{
    /* It stays loaded, since the program's own libraries may have met it. */
    void *library = dlopen(file, RTLD_NOW | RTLD_NODELETE | flags);
    if (!library)
        return false;
    bool whole = true;
    for (size_t i = 0; whole && names[i]; i++) {
        void *symbol = dlsym(library, names[i]);
        memcpy((void **)pointers + i, &symbol, sizeof(symbol));
        whole = symbol != NULL;
    }
    dlclose(library);
    return whole;
}
