#include "cli/load.h"

#include "cli/commands.h"
#include "cli/progress.h"
#include "common/log.h"

#include <getopt.h>

bool take_raw_option(struct raw_options *raw, int option)
{
    if (option == 'E' && raw->code_count == MAX_CODE_FILES) {
        log_line(LOG_ERROR, "--code can be given %d times at most", MAX_CODE_FILES);
        return false;
    }
    if (option == 'E')
        raw->code_paths[raw->code_count++] = optarg;
    else if (option == 'C')
        raw->chip = optarg;
    return option == 'E' || option == 'C';
}

bool parse_reading_options(struct reading_options *given, int argc, char **argv)
{
    static const struct option options[] = {
        {"help", no_argument, NULL, 'h'}, {"json", no_argument, NULL, 'j'}, RAW_OPTIONS, {0}};
    *given = (struct reading_options){0};
    for (int option; !given->wants_help && (option = next_option(argc, argv, options, false)) != -1;) {
        if (option == 'h')
            given->wants_help = true;
        else if (option == 'j')
            given->as_json = true;
        else if (!take_raw_option(&given->raw, option))
            return false;
    }
    return true;
}

bool open_input(struct input *input, const char *path, const struct raw_options *raw)
{
    struct problem problem;
    if (input_init(input, path, raw, &problem))
        return true;
    log_problem(LOG_ERROR, path, &problem);
    return false;
}

bool load_input(struct model *model, const struct input *input, unsigned tables)
{
    struct problem problem;
    progress_begin(input->mapped.path);
    bool loaded = model_load(model, input, &(struct load_request){tables, progress_show}, &problem);
    progress_end();
    if (!loaded)
        log_problem(LOG_ERROR, input->mapped.path, &problem);
    return loaded;
}

bool load_capture(struct model *model, const char *path, const struct raw_options *raw, unsigned tables)
{
    *model = (struct model){0};
    struct input input;
    bool loaded = open_input(&input, path, raw) && load_input(model, &input, tables);
    input_finish(&input);
    return loaded;
}
