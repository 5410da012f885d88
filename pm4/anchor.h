/* An anchor is a buffer marker that the layer records for what packets cannot tell. The edited copy swaps it for RGP
 * markers. Its kind is the dword that it writes in the anchor buffer, and its value the marker's. */
#pragma once

/* In each value: which capture recorded it. The driver can hold work back until another capture is running. */
#define ANCHOR_CAPTURE_TAG 0x7fu

enum anchor_kind {
    ANCHOR_COMMAND_BUFFER_BEGIN, /* The value also holds MARKER_COMMAND_BUFFER_ID and MARKER_QUEUE_FAMILY. */
    ANCHOR_COMMAND_BUFFER_END,
    ANCHOR_KIND_COUNT
};
