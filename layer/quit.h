/* QUIT_AFTER. */
#pragma once

#include "layer/worker.h"

/* Ends the process once the worker has done the tasks that it has now. Only the first call counts. */
void quit_behind(struct worker *worker);
