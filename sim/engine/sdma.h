/* The copy engine. Packet layouts follow Mesa's ac_cmdbuf_sdma.c. */
#pragma once

#include "sim/engine/stream.h"

/* Runs the packet at the stream's cursor. */
void sdma_execute(struct stream *stream);
