/* Shaders as the hardware sees them. */
#pragma once

#include <stdint.h>

enum hardware_stage {
    STAGE_HS,
    STAGE_GS,
    STAGE_VS,
    STAGE_PS,
    STAGE_CS,
    STAGE_COUNT
};

/* The last API stage that a hardware stage runs: the compiler merges earlier ones into it. */
enum api_stage {
    API_STAGE_NONE, /* The driver's shader that copies a geometry shader's output. */
    API_STAGE_VERTEX,
    API_STAGE_HULL,
    API_STAGE_DOMAIN,
    API_STAGE_GEOMETRY,
    API_STAGE_MESH,
    API_STAGE_PIXEL,
    API_STAGE_COMPUTE,
    API_STAGE_TASK,
    API_STAGE_COUNT
};

/* Has no padding, because it is hashed. */
struct shader_config {
    uint32_t api_stage;
    uint32_t vgprs, sgprs;
    uint32_t lds_bytes, scratch_bytes_per_wave;
    uint32_t wave_size;
};

struct shader_binding {
    uint64_t address; /* 48 bits; 0 where the stage does not run. */
    struct shader_config config;
};

/* What one draw or dispatch runs. */
struct shader_set {
    struct shader_binding stages[STAGE_COUNT];
};

enum ray_function_kind {
    RAY_FUNCTION_NONE,
    RAY_FUNCTION_PROLOG,
    RAY_FUNCTION_TRAVERSAL,
    RAY_FUNCTION_GENERATION,
    RAY_FUNCTION_MISS,
    RAY_FUNCTION_CLOSEST_HIT,
    RAY_FUNCTION_ANY_HIT,
    RAY_FUNCTION_INTERSECTION,
    RAY_FUNCTION_CALLABLE,
    RAY_FUNCTION_KIND_COUNT
};

/* One of the functions that the waves of a ray-tracing pipeline call. */
struct ray_function {
    uint64_t address; /* As the driver gives it: the low bits can hold a priority. */
    uint32_t kind;    /* enum ray_function_kind */
    uint32_t stage_index;
    uint64_t stack_bytes;
};

#define CODE_ALIGN_BYTES 256
#define GPU_ADDRESS_MASK 0xffffffffffffull
