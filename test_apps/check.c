#include "test_apps/check.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s: ", program_invocation_short_name);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(1);
}

void check_result(const char *function, VkResult result)
{
    if (result < 0)
        fail("%s failed with VkResult %d", function, result);
}

void *allocate_array(size_t count, size_t element_bytes)
{
    void *array = calloc(count ? count : 1, element_bytes);
    if (!array)
        fail("out of memory");
    return array;
}
