/* How layers tell `sqtt run` what happened: each appends one byte for each outcome to the file that it names. */
#pragma once

#define OUTCOME_VARIABLE "VK_SQTT_CAPTURE_OUTCOMES"

enum outcome {
    OUTCOME_LOADED = 'L',
    OUTCOME_AS_ASKED = 'A',
    OUTCOME_TRUNCATED = 'T',
    OUTCOME_FAILED = 'F',
    OUTCOME_TIMINGS_INSTEAD = 'I',
    OUTCOME_NOT_REACHED = 'N',
};
