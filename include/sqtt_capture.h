/* Lets a program ask VK_LAYER_sqtt_capture for a capture. There is nothing to link, and without the layer each call
 * does nothing. For C99 and C++, and safe from any thread.
 *
 *     struct sqtt_capture capture = sqtt_capture_frames(vkGetDeviceProcAddr, device, 1);
 *     ... end this frame, and render the next ...
 *     char path[4096];
 *     if (sqtt_capture_wait(capture, 5000, path, sizeof(path)) == SQTT_CAPTURE_COMPLETE) ...
 *
 * SPDX-License-Identifier: MIT */
#ifndef SQTT_CAPTURE_H
#define SQTT_CAPTURE_H

#include <vulkan/vulkan_core.h>

enum sqtt_capture_status {
    SQTT_CAPTURE_NO_LAYER = 0,
    SQTT_CAPTURE_PENDING = 1,
    SQTT_CAPTURE_COMPLETE = 2,    /* All that the settings ask for. */
    SQTT_CAPTURE_TIMING_ONLY = 3, /* Where they ask for a trace. */
    SQTT_CAPTURE_TRUNCATED = 4,
    SQTT_CAPTURE_FAILED = 5
};

/* What the layer gives through vkGetDeviceProcAddr. Later versions keep these as they are. */
#define SQTT_CAPTURE_FRAMES_NAME "vkSqttCaptureFrames"
#define SQTT_CAPTURE_SUBMITS_NAME "vkSqttCaptureSubmits"
#define SQTT_CAPTURE_WAIT_NAME "vkSqttCaptureWait"
typedef uint64_t(VKAPI_PTR *PFN_sqtt_capture_request)(VkDevice device, uint32_t count);
typedef uint32_t(VKAPI_PTR *PFN_sqtt_capture_wait)(uint64_t ticket, uint32_t timeout_ms, char *text, size_t text_bytes);

/* A request. It needs no freeing, and may outlive its device. */
struct sqtt_capture {
    uint64_t ticket;
    PFN_sqtt_capture_wait wait;
};

static inline struct sqtt_capture sqtt_capture_request(PFN_vkGetDeviceProcAddr get_address, VkDevice device,
                                                       const char *name, uint32_t count)
{
    PFN_sqtt_capture_request request = (PFN_sqtt_capture_request)get_address(device, name);
    struct sqtt_capture capture = {0, (PFN_sqtt_capture_wait)get_address(device, SQTT_CAPTURE_WAIT_NAME)};
    if (request)
        capture.ticket = request(device, count);
    return capture;
}

/* Captures the `count` frames that follow the device's next present. */
static inline struct sqtt_capture sqtt_capture_frames(PFN_vkGetDeviceProcAddr get_address, VkDevice device,
                                                      uint32_t count)
{
    return sqtt_capture_request(get_address, device, SQTT_CAPTURE_FRAMES_NAME, count);
}

/* Captures the device's next `count` calls of vkQueueSubmit or vkQueueSubmit2. */
static inline struct sqtt_capture sqtt_capture_submits(PFN_vkGetDeviceProcAddr get_address, VkDevice device,
                                                       uint32_t count)
{
    return sqtt_capture_request(get_address, device, SQTT_CAPTURE_SUBMITS_NAME, count);
}

/* Waits until the files are written, which needs the captured work to be done; a timeout of 0 only looks. `text` gets
 * the path of the .rgp file, or why the capture failed, or nothing. It may be NULL if `text_bytes` is 0. */
static inline enum sqtt_capture_status sqtt_capture_wait(struct sqtt_capture capture, uint32_t timeout_ms, char *text,
                                                         size_t text_bytes)
{
    if (text_bytes)
        text[0] = '\0';
    if (!capture.wait)
        return SQTT_CAPTURE_NO_LAYER;
    return (enum sqtt_capture_status)capture.wait(capture.ticket, timeout_ms, text, text_bytes);
}

#endif
