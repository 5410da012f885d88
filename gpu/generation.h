#pragma once

/* In order of age, so that ranges can be compared. */
enum gpu_generation {
    GPU_GFX9,
    GPU_GFX10,
    GPU_GFX10_3,
    GPU_GFX11,
    GPU_GFX11_5,
    GPU_GFX12,
    GPU_GENERATION_COUNT
};
