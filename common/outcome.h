/* How layers tell `sqtt run` what happened: each appends a line for each outcome, its letter and the pid, to the
 * file that it names. Each also holds a read lock on that file for as long as its process lives. */
#pragma once

#define OUTCOME_VARIABLE "VK_SQTT_CAPTURE_OUTCOMES"

/* `sqtt doctor` sets this, so that no settings file reaches its own captures. */
#define NO_FILE_VARIABLE "VK_SQTT_CAPTURE_NO_SETTINGS_FILE"

enum outcome {
    OUTCOME_LOADED = 'L',
    OUTCOME_FILTERED = 'P', /* Loaded, but PROCESS names another program. */
    OUTCOME_AS_ASKED = 'A',
    OUTCOME_TRUNCATED = 'T',
    OUTCOME_FAILED = 'F',
    OUTCOME_TIMINGS_INSTEAD = 'I',
    OUTCOME_NOT_REACHED = 'N',
};
