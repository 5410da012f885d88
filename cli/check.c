#include "cli/commands.h"

#include "cli/load.h"
#include "common/text.h"

#include <stdio.h>
#include <stdlib.h>

int command_check(int argc, char **argv)
{
    static const struct option options[] = {{"help", no_argument, NULL, 'h'}, {0}};
    int option = next_option(argc, argv, options, false);
    if (option == 'h') {
        puts("Usage: sqtt check FILE...\n\n"
             "Exits 0 if each .rgp file is sound. Otherwise names the chunk and the offset at fault, and exits 1.");
        return EXIT_SUCCESS;
    }
    if (option != -1)
        return EXIT_USAGE;
    if (optind == argc)
        return usage_error(argv[0], "no file is given");

    int status = EXIT_SUCCESS;
    for (int i = optind; i < argc; i++) {
        struct input input;
        if (open_input(&input, argv[i], NULL) && !input.summary_is_left_out)
            printf("%s: sound\n", text_make_printable(argv[i]));
        else
            status = EXIT_FAILURE;
        input_finish(&input);
    }
    return status;
}
