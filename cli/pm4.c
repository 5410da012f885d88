#include "cli/commands.h"

#include "common/settings.h"
#include "common/text.h"
#include "pm4/print.h"
#include "pm4/sqtt.h"

#include <stdlib.h>
#include <string.h>

#define EXAMPLE_ADDRESS 0xffff800100200000ull

static void print_help(void)
{
    printf("Usage: sqtt pm4 --chip CHIP [--ring graphics|compute] [--detail LEVEL] [--buffer-mib MIB]\n\n"
           "Shows the packets that start and stop a trace, for the whole die and an example address.\n"
           "A capture leaves out the engines that the kernel reports as harvested. The chips:\n");
    for (unsigned generation = 0; generation < GPU_GENERATION_COUNT; generation++) {
        printf("\n  %-8s", gpu_generation_name(generation));
        for (const struct gpu_chip *chip = gpu_chips; chip < gpu_chips + gpu_chip_count; chip++)
            if (chip->generation == generation && gpu_chip_by_name(chip->name) == chip)
                printf(" %s (%s)", chip->name, chip->isa);
    }
    putchar('\n');
}

static int unknown_chip(const char *name)
{
    struct nearest_word nearest = {.typed = name};
    for (const struct gpu_chip *chip = gpu_chips; chip < gpu_chips + gpu_chip_count; chip++) {
        nearest_word_offer(&nearest, chip->name);
        nearest_word_offer(&nearest, chip->isa);
    }
    return usage_error("pm4", "unknown chip \"%s\" (nearest: %s)", name, nearest.word);
}

static int print_streams(const struct gpu_chip *chip, enum pm4_ring ring, const struct settings *settings)
{
    struct gpu_info info;
    gpu_info_init_nominal(&info, chip);
    struct sqtt_config config = {EXAMPLE_ADDRESS, (uint64_t)settings->buffer_mib << 20,
                                 settings->detail == DETAIL_INSTRUCTIONS};
    uint32_t dwords[2][SQTT_STREAM_DWORDS];
    struct pm4_stream start = {dwords[0], 0, SQTT_STREAM_DWORDS, false, chip->generation, ring}, stop = start;
    stop.dwords = dwords[1];
    if (settings->detail == DETAIL_TIMING)
        return usage_error("pm4", "--detail timing sends no packets");
    if (!sqtt_emit_start(&start, &info, &config) || !sqtt_emit_stop(&stop, &info, &config))
        return usage_error("pm4", "%s takes at most %u MiB for each engine", chip->name,
                           (unsigned)(sqtt_max_engine_bytes(&info) >> 20));

    printf("# start: %s, %s\n", chip->name, gpu_generation_name(chip->generation));
    pm4_print(stdout, &start);
    puts("\n# stop");
    pm4_print(stdout, &stop);
    return EXIT_SUCCESS;
}

static int parse_and_print(int argc, char **argv, struct settings *settings)
{
    static const struct option options[] = {
        {"help", no_argument, NULL, 'h'},
        {"chip", required_argument, NULL, 'c'},
        {"ring", required_argument, NULL, 'r'},
        {"detail", required_argument, NULL, 'd'},
        {"buffer-mib", required_argument, NULL, 'b'},
        {0},
    };
    const char *chip = NULL, *ring = "graphics";
    struct problem problem;
    for (int option; (option = next_option(argc, argv, options, false)) != -1;) {
        if (option == '?')
            return EXIT_USAGE;
        if (option == 'h') {
            print_help();
            return EXIT_SUCCESS;
        }
        if (option == 'c')
            chip = text_trim(optarg);
        else if (option == 'r')
            ring = text_trim(optarg);
        else if (!settings_set(settings, setting_named(option == 'd' ? "DETAIL" : "BUFFER_MIB"), optarg, &problem))
            return usage_error(argv[0], "\"%s\": %s", optarg, problem.reason);
    }
    if (optind < argc)
        return usage_error(argv[0], "unexpected argument \"%s\"", argv[optind]);
    if (!chip)
        return usage_error(argv[0], "--chip is missing");
    if (!gpu_chip_by_name(chip))
        return unknown_chip(chip);
    if (!text_same(ring, "graphics") && !text_same(ring, "compute"))
        return usage_error(argv[0], "the ring is graphics or compute, not \"%s\"", ring);
    return print_streams(gpu_chip_by_name(chip), text_same(ring, "compute") ? PM4_RING_COMPUTE : PM4_RING_GRAPHICS,
                         settings);
}

int command_pm4(int argc, char **argv)
{
    struct settings settings;
    settings_init(&settings);
    int status = parse_and_print(argc, argv, &settings);
    settings_finish(&settings);
    return status;
}
