/* Which RGP markers a stream needs at each point, and their packets. */
#pragma once

#include "pm4/call_marking.h"
#include "pm4/label_marking.h"

/* No call below writes more. */
#define MARKING_MAX_DWORDS (64 + LABEL_MAX_DWORDS)

/* How one kind of draw or dispatch packet is marked. A dword index of 0 means none. */
struct work_packet {
    uint8_t dwords; /* The least that it has. 0: the opcode starts no work. */
    uint8_t event;  /* enum marker_event */
    bool dispatch;
    bool direct;
    uint8_t size_at;  /* The vertex or index count, or three dimensions. */
    uint8_t flags_at; /* The packet sends its own marker event, once this dword has `marker_enable`. */
    uint32_t marker_enable;
    uint32_t counted; /* The flag that makes it `counted_event`. */
    uint8_t counted_event;
};

extern const struct work_packet work_packets[256];

/* Gives the hash for a bind marker. */
typedef uint64_t marking_identify(void *user, const struct shader_set *shaders, struct shader_state *state);

/* Tells that the program ran the pipeline with this hash under the name with this id. */
typedef void marking_name(void *user, uint64_t hash, uint32_t name_id);

struct marking_counts {
    uint64_t events;
    uint64_t anchored_ends;         /* Of this capture's command buffers, in edited IBs or not. */
    uint64_t other_command_buffers; /* Marked, but not this capture's. */
    uint64_t unmarked_calls;        /* Those that the copy makes as the original did. */
    uint64_t hidden_chains;         /* Those whose anchors could not be counted. */
};

/* The state of one ring. */
struct marking {
    struct shader_state shaders;
    marking_identify *identify;
    marking_name *name;
    void *user;
    uint64_t device_id;
    uint32_t *next_spare_index; /* Counts down: names work that no anchor announced, such as the driver's own. */
    bool open, anchored;
    uint32_t command_buffer_id, next_event_id;
    uint64_t bound_hash[2];
    uint32_t name_ids[2];
    bool name_told[2];
    struct call_marking calls;
    struct label_marking labels;
    uint32_t instance_count;
    uint32_t work_api; /* The enum marker_api of the work in hand; 0 for the driver's own. */
    uint32_t capture_tag;
    struct marking_counts counts;
};

static inline bool marking_owns(const struct marking *marking, uint32_t anchor_value)
{
    return FIELD_OF(ANCHOR_CAPTURE_TAG, anchor_value) == marking->capture_tag;
}

/* Gives the id of the label script that comes next, or 0. */
uint32_t marking_anchor(struct marking *marking, struct pm4_stream *out, enum anchor_kind kind, uint32_t value);
void marking_before_work(struct marking *marking, struct pm4_stream *out, const uint32_t *packet);

/* `copy` is the packet in `out`. */
void marking_after_work(struct marking *marking, struct pm4_stream *out, uint32_t *copy);

/* All the commands that the GPU generates for one call are one event. */
void marking_before_generated(struct marking *marking, struct pm4_stream *out);

void marking_end_of_ib(struct marking *marking, struct pm4_stream *out);

/* After an IB that goes in unedited, nothing is known of what is open. */
void marking_forget(struct marking *marking);
