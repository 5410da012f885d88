#include "layer/engine_calls.h"

#include "common/clock.h"
#include "include/sqtt_capture.h"
#include "layer/device.h"
#include "layer/request_queue.h"

#include <stdio.h>
#include <string.h>

static const struct request_source source = {"a request of the program", .is_exact = true};

static VKAPI_ATTR uint64_t VKAPI_CALL request_frames(VkDevice handle, uint32_t count)
{
    return request_add(&source, (struct trigger_question){UNIT_FRAME, count}, device_from(handle), -1);
}

static VKAPI_ATTR uint64_t VKAPI_CALL request_submits(VkDevice handle, uint32_t count)
{
    return request_add(&source, (struct trigger_question){UNIT_SUBMIT, count}, device_from(handle), -1);
}

static VKAPI_ATTR uint32_t VKAPI_CALL wait_for_answer(uint64_t ticket, uint32_t timeout_ms, char *text,
                                                      size_t text_bytes)
{
    struct trigger_answer answer;
    if (!request_wait(ticket, timeout_ms * NS_PER_MS, &answer))
        return SQTT_CAPTURE_PENDING;
    snprintf(text, text_bytes, "%s", answer.path[0] ? answer.path : answer.problem.reason);
    switch (answer.outcome) {
    case OUTCOME_AS_ASKED:
        return SQTT_CAPTURE_COMPLETE;
    case OUTCOME_TIMINGS_INSTEAD:
        return SQTT_CAPTURE_TIMING_ONLY;
    case OUTCOME_TRUNCATED:
        return SQTT_CAPTURE_TRUNCATED;
    default:
        return SQTT_CAPTURE_FAILED;
    }
}

PFN_vkVoidFunction engine_call_named(const char *name)
{
    if (strcmp(name, SQTT_CAPTURE_FRAMES_NAME) == 0)
        return (PFN_vkVoidFunction)request_frames;
    if (strcmp(name, SQTT_CAPTURE_SUBMITS_NAME) == 0)
        return (PFN_vkVoidFunction)request_submits;
    return strcmp(name, SQTT_CAPTURE_WAIT_NAME) == 0 ? (PFN_vkVoidFunction)wait_for_answer : NULL;
}
