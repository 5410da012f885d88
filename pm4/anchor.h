/* An anchor is a buffer marker that the layer records for what packets cannot tell. The edited copy swaps it for RGP
 * markers. Its kind is the dword that it writes in the anchor buffer, and its value the marker's. */
#pragma once

enum anchor_kind {
    ANCHOR_COMMAND_BUFFER_BEGIN, /* The value holds MARKER_COMMAND_BUFFER_ID and MARKER_QUEUE_FAMILY. */
    ANCHOR_COMMAND_BUFFER_END,
    ANCHOR_KIND_COUNT
};
