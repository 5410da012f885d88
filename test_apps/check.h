/* A test program has nothing to save, so every failure ends it with status 1. */
#pragma once

#include <stddef.h>
#include <vulkan/vulkan.h>

#define VK_CHECK(function, ...) check_result(#function, function(__VA_ARGS__))

_Noreturn void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Lets the positive results, such as VK_INCOMPLETE and VK_SUBOPTIMAL_KHR, pass. */
void check_result(const char *function, VkResult result);

/* Zeroed memory for free(). */
void *allocate_array(size_t count, size_t element_bytes);
