/* What the layer keeps for the whole process. The library is never unloaded, so this outlives any instance. */
#pragma once

#include "common/outcome.h"
#include "common/settings.h"

struct process {
    bool disabled; /* By the variable, or because PROCESS names another program. */
    struct settings settings;
    bool folder_unusable; /* At the start, when it was reported. */
    char name[NAME_MAX + 1];
};

struct VkInstanceCreateInfo;

/* Before each instance is created. The first reads the settings and reports their mistakes, and so does a later one
 * that brings other layer settings while there is no device. */
void process_prepare(const struct VkInstanceCreateInfo *info, bool has_device);

/* What it gives never changes, and is never freed. */
const struct process *process_get(void);

void process_report(enum outcome outcome);

/* Takes how far a device came, for process_report_unreached. */
void process_note_progress(const uint64_t counts[UNIT_COUNT]);

/* Says so if some frame or submit that was asked for never came. */
void process_report_unreached(void);

/* Tells `sqtt run` that something which was asked for never came. */
void process_report_not_reached(void);
