#include "cli/commands.h"

#include "cli/chip_option.h"
#include "common/text.h"
#include "spm/formulas.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char help[] =
    "Usage: sqtt counters --chip CHIP\n\n"
    "Lists what COUNTERS can name on that chip: presets, derived counters, and every event of each block with its\n"
    "number and the source of that number. `sqtt pm4 --help` lists the chips.\n";

static void print_presets(enum spm_family family)
{
    printf("\nPresets and their derived counters. `default` is %s.\n",
           family == SPM_VEGA ? "none" : "all but `instructions`");
    const char *preset = "";
    for (const struct spm_formula *formula = spm_formulas; formula < spm_formulas + spm_formula_count; formula++) {
        if (!(formula->families & family))
            continue;
        if (strcmp(preset, formula->preset) != 0)
            printf("\n%s\n", preset = formula->preset);
        printf("  %-22s %-6s %s\n", formula->name, counter_unit_name(spm_formula_unit(formula)), formula->description);
    }
}

static void print_event(const struct spm_event *event, enum spm_family family)
{
    char presets[64] = "";
    for (const struct spm_formula *formula = spm_formulas; formula < spm_formulas + spm_formula_count; formula++)
        if ((formula->families & family) && spm_formula_uses(formula, event->name))
            text_list_add(presets, sizeof(presets), ", ", formula->preset);
    printf("  %-48s 0x%03x  %s", event->name, event->number, spm_event_source(event, family));
    if (presets[0])
        printf("  %s (in %s)", spm_preset_event_named(event->name)->description, presets);
    putchar('\n');
}

static void print_catalogue(const struct gpu_chip *chip)
{
    static const char *const scopes[] = {
        "the chip", "each L2 block", "each shader engine", "each quarter of an L1 cache", "each WGP", "each CU"};
    enum spm_family family = spm_family_of(chip->generation, chip->name);
    printf("The counters of %s (%s, %s)\n", chip->name, chip->isa, gpu_generation_name(chip->generation));
    print_presets(family);
    int block = -1;
    for (const struct spm_event *event = spm_events; event < spm_events + spm_event_count; event++) {
        if (!(event->families & family))
            continue;
        struct spm_block described = spm_block_of(event->block, family);
        if (block != event->block)
            printf("\nBlock %s: %s. %u events at once, for %s.\n", described.name, described.description,
                   spm_block_capacity(event->block, family), scopes[described.scope]);
        block = event->block;
        print_event(event, family);
    }
}

int command_counters(int argc, char **argv)
{
    static const struct option options[] = {
        {"help", no_argument, NULL, 'h'},
        {"chip", required_argument, NULL, 'c'},
        {0},
    };
    const char *name = NULL;
    for (int option; (option = next_option(argc, argv, options, false)) != -1;) {
        if (option == '?')
            return EXIT_USAGE;
        if (option == 'h') {
            fputs(help, stdout);
            return EXIT_SUCCESS;
        }
        name = text_trim(optarg);
    }
    if (optind < argc)
        return usage_error(argv[0], "unexpected argument \"%s\"", argv[optind]);
    const struct gpu_chip *chip = chip_option(argv[0], name);
    if (!chip)
        return EXIT_USAGE;
    if (chip->dies)
        return usage_error(argv[0], "the events of %s are not listed, since no Vulkan driver offers it", chip->name);
    print_catalogue(chip);
    return EXIT_SUCCESS;
}
