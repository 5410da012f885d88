#include "cli/info.h"

#include "cli/commands.h"
#include "cli/load.h"
#include "common/log.h"

#include <stdio.h>
#include <stdlib.h>

static bool print_model(const struct input *input, const struct model *model, bool as_json)
{
    struct digest digest;
    bool printed = digest_init(&digest, model);
    if (printed && as_json)
        printed = info_print_json(input, model, &digest);
    else if (printed)
        info_print_text(input, model, &digest);
    if (!printed)
        log_line(LOG_ERROR, "%s: out of memory", model->path);
    digest_finish(&digest);
    return printed;
}

int command_info(int argc, char **argv)
{
    struct reading_options given;
    if (!parse_reading_options(&given, argc, argv))
        return EXIT_USAGE;
    if (given.wants_help) {
        fputs("Usage: sqtt info FILE [--json] [--chip CHIP] [--code FILE.elf]...\n\n"
              "Shows an .rgp file or a raw token stream on one screen: its GPU time, what cost most, and any\n"
              "reason to distrust it.\n\n"
              "  --json           the same for scripts, with every pipeline and the summary\n" RAW_OPTIONS_HELP,
              stdout);
        return EXIT_SUCCESS;
    }
    if (argc - optind != 1)
        return usage_error(argv[0], "expected one file, and got %d", argc - optind);

    struct input input;
    struct model model = {0};
    bool printed = open_input(&input, argv[optind], &given.raw) &&
                   load_input(&model, &input, MODEL_EVENTS | MODEL_COUNTERS) &&
                   print_model(&input, &model, given.as_json);
    model_finish(&model);
    input_finish(&input);
    return printed ? EXIT_SUCCESS : EXIT_FAILURE;
}
