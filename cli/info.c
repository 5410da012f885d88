#include "cli/info.h"

#include "cli/commands.h"
#include "common/log.h"

#include <stdio.h>
#include <stdlib.h>

static bool print_info(const char *path, const struct input *input, bool as_json)
{
    struct digest digest;
    bool printed = digest_init(&digest, &input->file);
    if (printed && as_json)
        printed = info_print_json(path, input, &digest);
    else if (printed)
        info_print_text(path, input, &digest);
    if (!printed)
        log_line(LOG_ERROR, "%s: out of memory", path);
    digest_finish(&digest);
    return printed;
}

int command_info(int argc, char **argv)
{
    static const struct option options[] = {{"help", no_argument, NULL, 'h'}, {"json", no_argument, NULL, 'j'}, {0}};
    bool as_json = false;
    for (int option; (option = next_option(argc, argv, options, false)) != -1; as_json = true) {
        if (option == '?')
            return EXIT_USAGE;
        if (option == 'h') {
            puts("Usage: sqtt info FILE [--json]\n\n"
                 "Shows an .rgp file on one screen: its device, queues, trace, markers and pipelines.");
            return EXIT_SUCCESS;
        }
    }
    if (argc - optind != 1)
        return usage_error(argv[0], "expected one file, and got %d", argc - optind);

    struct input input;
    bool printed = open_input(&input, argv[optind], NULL) && print_info(argv[optind], &input, as_json);
    input_finish(&input);
    return printed ? EXIT_SUCCESS : EXIT_FAILURE;
}
