#include "cli/commands.h"
#include "cli/dump_tables.h"
#include "cli/load.h"
#include "common/log.h"
#include "common/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void print_help(void)
{
    puts("Usage: sqtt dump TABLE FILE [--json] [--chip CHIP] [--code FILE.elf]...\n\n"
         "Writes one table of an .rgp file or a raw token stream, as CSV with a header.\n");
    for (const struct dump_table *table = dump_tables; table->name; table++)
        printf("  %-16s %s\n", table->name, table->help);
    fputs("\n  --json           an array of objects instead\n" RAW_OPTIONS_HELP, stdout);
}

/* A table has no room for them. */
static void print_cautions(const struct model *model)
{
    if (strcmp(model->status, capture_status_name(CAPTURE_TRUNCATED)) == 0)
        log_line(LOG_WARNING, "%s: truncated: %s", model->path, model->reason);
    ARRAY_FOR_EACH (caution, &model->cautions)
        log_line(LOG_WARNING, "%s: %s: %s", model->path, caution->heading, caution->text);
}

static bool dump(const struct dump_table *table, const char *path, const struct raw_options *raw, bool as_json)
{
    struct model model;
    bool loaded = load_capture(&model, path, raw, table->model_tables);
    if (loaded)
        print_cautions(&model);
    bool lacks_code = loaded && table->model_tables == MODEL_INSTRUCTIONS && model.is_raw && !raw->code_count;
    if (lacks_code)
        log_line(LOG_ERROR, "%s: a raw stream holds no code; name the code object that ran with --code", model.path);
    bool is_whole = loaded && !lacks_code && !model.lacks_disassembler;
    if (is_whole) {
        struct dump_writer writer;
        dump_writer_init(&writer, table->columns, as_json);
        table->write(&writer, &model);
        dump_writer_finish(&writer);
    }
    model_finish(&model);
    return is_whole;
}

int command_dump(int argc, char **argv)
{
    struct reading_options given;
    if (!parse_reading_options(&given, argc, argv))
        return EXIT_USAGE;
    if (given.wants_help) {
        print_help();
        return EXIT_SUCCESS;
    }
    if (argc - optind != 2)
        return usage_error(argv[0], "expected a table and one file");

    struct nearest_word nearest = {.typed = text_trim(argv[optind])};
    for (const struct dump_table *table = dump_tables; table->name; table++) {
        if (text_same(nearest.typed, table->name))
            return dump(table, argv[optind + 1], &given.raw, given.as_json) ? EXIT_SUCCESS : EXIT_FAILURE;
        nearest_word_offer(&nearest, table->name);
    }
    return usage_error(argv[0], "unknown table \"%s\" (nearest: %s)", nearest.typed, nearest.word);
}
