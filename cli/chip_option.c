#include "cli/chip_option.h"

#include "cli/commands.h"
#include "common/text.h"

const struct gpu_chip *chip_option(const char *command, const char *name)
{
    if (!name) {
        usage_error(command, "--chip is missing");
        return NULL;
    }
    if (gpu_chip_by_name(name))
        return gpu_chip_by_name(name);
    struct nearest_word nearest = {.typed = name};
    for (const struct gpu_chip *chip = gpu_chips; chip < gpu_chips + gpu_chip_count; chip++) {
        nearest_word_offer(&nearest, chip->name);
        nearest_word_offer(&nearest, chip->isa);
    }
    usage_error(command, "unknown chip \"%s\" (nearest: %s)", name, nearest.word);
    return NULL;
}
