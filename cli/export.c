#include "cli/commands.h"

#include "cli/convert.h"
#include "views/perfetto.h"

int command_export(int argc, char **argv)
{
    static const struct conversion to_perfetto = {
        .extension = ".pftrace",
        .description = "Writes a capture as a Perfetto trace: queues, labels, events, occupancy and counters.",
        .tables = MODEL_EVENTS | MODEL_OCCUPANCY | MODEL_COUNTERS,
        .write = perfetto_write,
    };
    return convert(argc, argv, &to_perfetto);
}
