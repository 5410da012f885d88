/* Runs a program under the layer that belongs to this command, and follows its children. */
#pragma once

enum run_status {
    RUN_CAPTURED = 0,
    RUN_LAYER_NOT_LOADED = 10,
    RUN_NOT_TRIGGERED = 11,
    RUN_TRUNCATED = 12,
    RUN_CAPTURE_FAILED = 13,
    RUN_PROGRAM_FAILED = 14,
    RUN_TIMINGS_ONLY = 15,
};

#define CHILD_WAIT_STANDARD (-1)

/* The settings are in the environment. Once the program has ended, its children are waited for while one of them is
 * under the layer, and for `child_wait_seconds` more. */
enum run_status launch(char *const *argv, int child_wait_seconds);
