/* Decodes a full ring of made-up samples, and prints how many there were and the CPU time that it took. */
#include "spm/samples.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static int decode_ring(const struct spm_request *request, struct spm_layout *layout, uint32_t size_bytes)
{
    uint16_t *ring = malloc(size_bytes);
    if (!ring)
        return 1;
    for (uint32_t i = 0; i < size_bytes / sizeof(*ring); i++)
        ring[i] = i < COUNTER_LINE_VALUES ? 0 : 1 + i * 2654435761u % 4093;
    spm_layout_set_ring(layout, 0, size_bytes);

    struct capture_counters counters = {0};
    clock_t begin = clock();
    bool decoded = spm_decode(&counters, request, layout, ring, UINT64_MAX);
    printf("%u %f\n", counters.sample_count, (double)(clock() - begin) / CLOCKS_PER_SEC);
    capture_counters_finish(&counters);
    free(ring);
    return !decoded;
}

int main(int argc, char **argv)
{
    const struct gpu_chip *chip = argc == 4 ? gpu_chip_by_name(argv[1]) : NULL;
    unsigned long mib = chip ? strtoul(argv[3], NULL, 10) : 0;
    if (!mib || mib > 1024 || chip->generation == GPU_GFX9) {
        fputs("usage: sqtt-bench-counters RDNA_CHIP COUNTERS RING_MIB\n", stderr);
        return 2;
    }
    struct gpu_info info;
    struct spm_request request;
    struct spm_layout layout = {0};
    struct problem problem;
    gpu_info_init_nominal(&info, chip);
    int status = 2;
    if (spm_request_init(&request, chip, argv[2], &problem) &&
        spm_layout_init(&layout, &info, &request, 4096, &problem))
        status = decode_ring(&request, &layout, mib << 20);
    else
        fprintf(stderr, "%s\n", problem.reason);
    spm_layout_finish(&layout);
    return status;
}
