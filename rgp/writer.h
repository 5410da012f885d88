#pragma once

#include "rgp/code_object.h"

typedef ARRAY(struct code_object) code_object_list;

/* One entry for each place where an object was loaded, so equal objects are neighbours. False when memory runs out. */
bool rgp_list_loads(code_object_list *loads, const struct capture_trace *trace);

/* Writes the whole file, the tokens straight from where they lie. Returns 0 or the errno of the first failure. */
__attribute__((warn_unused_result)) int rgp_write(int fd, const struct capture *capture, uint64_t *size_bytes);

/* The same for any bytes. */
__attribute__((warn_unused_result)) int write_whole(int fd, const void *data, size_t size_bytes);
