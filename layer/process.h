/* What the layer keeps for the whole process. The library is never unloaded, so this outlives any instance. */
#pragma once

#include "common/outcome.h"
#include "common/settings.h"

struct process {
    bool disabled;
    struct settings settings;
    bool folder_unusable; /* At the start, when it was reported. */
    char name[NAME_MAX + 1];
};

/* The first call reads the settings and reports their mistakes. */
const struct process *process_get(void);

void process_report(enum outcome outcome);

/* Takes how far a device came, for process_report_unreached. */
void process_note_progress(const uint64_t counts[UNIT_COUNT]);

/* Says so if some frame or submit that was asked for never came. */
void process_report_unreached(void);
