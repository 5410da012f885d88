/* The settings that say which parts of the GPU are traced, and into what. See docs/trace-controls.md. */
#pragma once

#include "common/problem.h"

#include <stdint.h>

enum trace_format {
    FORMAT_RGP = 1 << 0,
    FORMAT_ATT = 1 << 1,
};

/* A mask has a bit for each number that was listed, and is 0 where the choice is left to the layer. */
struct trace_controls {
    uint32_t engine_mask;
    uint32_t unit_mask; /* One bit at most. */
    uint32_t simd_mask;
    bool stream;
    unsigned formats; /* enum trace_format */
};

struct settings;
bool controls_parse_engines(struct settings *settings, char *text, struct problem *problem);
bool controls_parse_unit(struct settings *settings, char *text, struct problem *problem);
bool controls_parse_simds(struct settings *settings, char *text, struct problem *problem);
bool controls_parse_formats(struct settings *settings, char *text, struct problem *problem);

/* A mask as a user would list it, such as "0,2-3". */
struct mask_name {
    char text[96];
};
struct mask_name mask_name(uint32_t mask);
