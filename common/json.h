/* Builds a json-c tree. Calls are safe after a failure, which is remembered and makes json_build_text give NULL. */
#pragma once

#include "common/problem.h"

#include <json-c/json.h>
#include <stdint.h>

struct json_builder {
    json_object *root;
    bool failed;
};

/* The parent of the other calls is the root or what json_add_object or json_add_array gave. An array ignores keys. */
void json_builder_init(struct json_builder *json);
void json_builder_finish(struct json_builder *json);

/* Takes over `value`. */
json_object *json_add(struct json_builder *json, json_object *parent, const char *key, json_object *value);

json_object *json_add_object(struct json_builder *json, json_object *parent, const char *key);
json_object *json_add_array(struct json_builder *json, json_object *parent, const char *key);
void json_add_number(struct json_builder *json, json_object *parent, const char *key, uint64_t number);
void json_add_flag(struct json_builder *json, json_object *parent, const char *key, bool flag);
PRINTF_LIKE(4)
void json_add_text(struct json_builder *json, json_object *parent, const char *key, const char *format, ...);

/* Lives as long as the builder. */
const char *json_build_text(struct json_builder *json);
