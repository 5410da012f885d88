/* NAME.json, as json/summary.schema.json describes it. */
#pragma once

#include "common/capture.h"
#include "common/json.h"

#define SUMMARY_SCHEMA 1

/* `rgp_bytes` is 0 when no .rgp file was written. */
void summary_build(struct json_builder *json, const struct capture *capture, uint64_t rgp_bytes);
