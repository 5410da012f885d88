/* NAME.json, as json/summary.schema.json describes it. */
#pragma once

#include "common/capture.h"
#include "common/json.h"

#define SUMMARY_SCHEMA 1

/* Adds a queue's type and its counts of events to an array, and returns the new object. */
json_object *summary_add_queue(struct json_builder *json, json_object *queues, enum queue_type type,
                               const uint64_t counts[QUEUE_EVENT_TYPE_COUNT]);

/* `rgp_bytes` is 0 when no .rgp file was written. */
void summary_build(struct json_builder *json, const struct capture *capture, uint64_t rgp_bytes);

/* By the description in its DRM version. */
bool kernel_driver_is_simulated(const char *description);
