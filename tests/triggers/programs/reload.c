/* sqtt-reload ROUNDS STEP...: in each round, loads sqtt-script and with it the Vulkan loader, runs it and unloads both.
 * Then prints how many threads and descriptors are left. */
#include <dlfcn.h>
#include <err.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

static size_t count_files(const char *pattern)
{
    glob_t found = {0};
    glob(pattern, GLOB_NOSORT, NULL, &found);
    size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

/* A thread that has been joined can stay listed for a moment, but it has lost its descriptors by then. */
static size_t count_threads(void)
{
    return count_files("/proc/self/task/*/fd/1");
}

int main(int argc, char **argv)
{
    for (long round = argc > 1 ? strtol(argv[1], NULL, 10) : 0; round > 0; round--) {
        void *module = dlopen(SCRIPT_MODULE, RTLD_NOW);
        int (*run)(int, char **) = module ? dlsym(module, "main") : NULL;
        if (!run)
            errx(EXIT_FAILURE, "%s", dlerror());
        run(argc - 1, argv + 1);
        dlclose(module);
        if (dlopen("libvulkan.so.1", RTLD_NOW | RTLD_NOLOAD))
            errx(EXIT_FAILURE, "the loader has stayed");
        printf("threads %zu descriptors %zu\n", count_threads(), count_files("/proc/self/fd/*"));
    }
    return 0;
}
