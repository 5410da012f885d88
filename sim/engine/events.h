/* The VGT event numbers that the simulator acts on. */
#pragma once

enum event {
    EVENT_OCCLUSION_DONE = 0x15,
    EVENT_PERFCOUNTER_STOP = 0x18,
    EVENT_SAMPLE_PIPELINE_STATISTICS = 0x1e,
    EVENT_STREAMOUT_FLUSH = 0x1f,
    EVENT_TRACE_START = 0x33,
    EVENT_TRACE_STOP = 0x34,
    EVENT_TRACE_FINISH = 0x37,
    EVENT_OCCLUSION_DUMP = 0x39,
};
