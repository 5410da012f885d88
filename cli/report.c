#include "cli/commands.h"

#include "cli/convert.h"
#include "views/page.h"

int command_report(int argc, char **argv)
{
    static const struct conversion to_page = {
        .extension = ".html",
        .description = "Writes a capture as one web page that needs no network: a timeline, tables and shaders.",
        .tables = MODEL_EVENTS | MODEL_OCCUPANCY | MODEL_COUNTERS | MODEL_INSTRUCTIONS,
        .write = page_write,
    };
    return convert(argc, argv, &to_page);
}
