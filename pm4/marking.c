#include "pm4/marking.h"

#include "pm4/userdata.h"

#define VULKAN_GRAPHICS_QUEUE 0x1u
#define VULKAN_COMPUTE_AND_TRANSFER_QUEUE 0x6u

#define MULTI_MARKER_ENABLE (1u << 29)
#define MULTI_COUNTED (1u << 30)

const struct work_packet work_packets[256] = {
    [PM4_DRAW_INDEX_AUTO] = {3, EVENT_DRAW, .direct = true, .size_at = 1},
    [PM4_DRAW_INDEX_2] = {6, EVENT_DRAW_INDEXED, .direct = true, .size_at = 4},
    [PM4_DRAW_INDEX_OFFSET_2] = {5, EVENT_DRAW_INDEXED, .direct = true, .size_at = 3},
    [PM4_DRAW_INDIRECT] = {5, EVENT_DRAW_INDIRECT, .direct = false},
    [PM4_DRAW_INDEX_INDIRECT] = {5, EVENT_DRAW_INDEXED_INDIRECT, .direct = false},
    [PM4_DRAW_INDIRECT_MULTI] = {10, EVENT_DRAW_INDIRECT, .flags_at = 4, MULTI_MARKER_ENABLE, MULTI_COUNTED,
                                 EVENT_DRAW_INDIRECT_COUNT},
    [PM4_DRAW_INDEX_INDIRECT_MULTI] = {10, EVENT_DRAW_INDEXED_INDIRECT, .flags_at = 4, MULTI_MARKER_ENABLE,
                                       MULTI_COUNTED, EVENT_DRAW_INDEXED_INDIRECT_COUNT},
    [PM4_DISPATCH_MESH_DIRECT] = {5, EVENT_DRAW_MESH, .direct = true, .size_at = 1},
    [PM4_DISPATCH_MESH_INDIRECT_MULTI] = {9, EVENT_DRAW_MESH_INDIRECT, .flags_at = 3, MULTI_MARKER_ENABLE,
                                          MULTI_COUNTED, EVENT_DRAW_MESH_INDIRECT_COUNT},
    /* A task shader runs on the compute ring of a gang, and each ring's half is an event. */
    [PM4_DISPATCH_TASKMESH_GFX] = {4, EVENT_DRAW_MESH, .flags_at = 2, .marker_enable = 1u << 31},
    [PM4_DISPATCH_TASKMESH_DIRECT_ACE] = {6, EVENT_DRAW_MESH, .dispatch = true},
    [PM4_DISPATCH_TASKMESH_INDIRECT_MULTI_ACE] = {11, EVENT_DRAW_MESH_INDIRECT, .dispatch = true, .flags_at = 4,
                                                  .marker_enable = 1, .counted = 2, EVENT_DRAW_MESH_INDIRECT_COUNT},
    [PM4_DISPATCH_DIRECT] = {5, EVENT_DISPATCH, .dispatch = true, .direct = true, .size_at = 1},
    [PM4_DISPATCH_INDIRECT] = {3, EVENT_DISPATCH_INDIRECT, .dispatch = true},
};

static const uint8_t api_of_event[] = {
    [EVENT_DRAW] = API_DRAW,
    [EVENT_DRAW_INDEXED] = API_DRAW_INDEXED,
    [EVENT_DRAW_INDIRECT] = API_DRAW_INDIRECT,
    [EVENT_DRAW_INDEXED_INDIRECT] = API_DRAW_INDEXED_INDIRECT,
    [EVENT_DISPATCH] = API_DISPATCH,
    [EVENT_DISPATCH_INDIRECT] = API_DISPATCH_INDIRECT,
    [EVENT_DRAW_INDIRECT_COUNT] = API_DRAW_INDIRECT_COUNT,
    [EVENT_DRAW_INDEXED_INDIRECT_COUNT] = API_DRAW_INDEXED_INDIRECT_COUNT,
    [EVENT_TRACE_RAYS] = API_DISPATCH,
    [EVENT_TRACE_RAYS_INDIRECT] = API_DISPATCH,
    [EVENT_DRAW_MESH] = API_DRAW_MESH,
    [EVENT_DRAW_MESH_INDIRECT_COUNT] = API_DRAW_MESH_INDIRECT_COUNT,
    [EVENT_DRAW_MESH_INDIRECT] = API_DRAW_MESH_INDIRECT,
};

void marking_forget(struct marking *marking)
{
    marking->open = false;
    marking->calls = (struct call_marking){0};
    marking->labels = (struct label_marking){0};
    marking->name_ids[0] = marking->name_ids[1] = marking->shaders.ray_functions_id = 0;
}

static void close_command_buffer(struct marking *marking, struct pm4_stream *out)
{
    if (!marking->open)
        return;
    call_marking_switch(&marking->calls, out, CALL_NONE);
    label_marking_pop_all(&marking->labels, out);
    uint32_t words[] = {MARKER_COMMAND_BUFFER_END | FIELD(MARKER_COMMAND_BUFFER_ID, marking->command_buffer_id),
                        marking->device_id, marking->device_id >> 32};
    emit_marker(out, words, 3);
    marking_forget(marking);
}

static void open_command_buffer(struct marking *marking, struct pm4_stream *out, uint32_t id_and_family, bool anchored)
{
    uint32_t words[] = {
        MARKER_COMMAND_BUFFER_START | id_and_family,
        marking->device_id,
        marking->device_id >> 32,
        VULKAN_COMPUTE_AND_TRANSFER_QUEUE | (out->ring == PM4_RING_GRAPHICS ? VULKAN_GRAPHICS_QUEUE : 0),
    };
    emit_marker(out, words, 4);
    marking->open = true;
    marking->anchored = anchored;
    marking->command_buffer_id = FIELD_OF(MARKER_COMMAND_BUFFER_ID, id_and_family);
    marking->calls.command_buffer_id = marking->command_buffer_id;
    marking->next_event_id = 0;
    /* RGP forgets the binds at each start. */
    for (unsigned ring = 0; ring < 2; ring++) {
        marking->bound_hash[ring] = 0;
        marking->shaders.changed[ring] = true;
    }
}

/* For work and anchors that no anchor announced, such as those of a submit outside the capture's range. */
static void ensure_open(struct marking *marking, struct pm4_stream *out)
{
    if (marking->open)
        return;
    marking->counts.other_command_buffers++;
    uint32_t id = marker_command_buffer_id((*marking->next_spare_index)--);
    open_command_buffer(marking, out, FIELD(MARKER_COMMAND_BUFFER_ID, id) | FIELD(MARKER_QUEUE_FAMILY, out->ring),
                        false);
}

uint32_t marking_anchor(struct marking *marking, struct pm4_stream *out, enum anchor_kind kind, uint32_t value)
{
    if (kind == ANCHOR_COMMAND_BUFFER_BEGIN) {
        close_command_buffer(marking, out);
        open_command_buffer(marking, out, value & (MARKER_COMMAND_BUFFER_ID | MARKER_QUEUE_FAMILY), true);
        marking->counts.other_command_buffers += !marking_owns(marking, value);
        return opening_script_id(marking->command_buffer_id);
    }
    if (kind == ANCHOR_COMMAND_BUFFER_END) {
        close_command_buffer(marking, out);
        marking->counts.anchored_ends += marking_owns(marking, value);
        return 0;
    }
    ensure_open(marking, out);
    call_marking_switch(&marking->calls, out, kind == ANCHOR_CALL && value < CALL_COUNT ? value : CALL_NONE);
    if (kind == ANCHOR_GRAPHICS_NAME || kind == ANCHOR_COMPUTE_NAME) {
        marking->name_ids[kind == ANCHOR_COMPUTE_NAME] = value;
        marking->name_told[kind == ANCHOR_COMPUTE_NAME] = false;
    }
    if (kind == ANCHOR_RAY_FUNCTIONS && marking->anchored) {
        marking->shaders.ray_functions_id = value;
        marking->shaders.changed[PM4_RING_COMPUTE] = true;
    }
    return kind == ANCHOR_LABELS ? value : 0;
}

static void mark_bind(struct marking *marking, struct pm4_stream *out, const uint32_t *packet, bool dispatch)
{
    struct shader_set shaders;
    uint32_t opcode = FIELD_OF(PM4_OPCODE, packet[0]);
    uint32_t initiator = packet[opcode == PM4_DISPATCH_TASKMESH_DIRECT_ACE ? 4 : pm4_packet_dwords(packet[0]) - 1];
    enum api_stage stage = work_packets[opcode].event >= EVENT_DRAW_MESH ? API_STAGE_TASK : API_STAGE_COMPUTE;
    if (dispatch)
        shader_state_for_dispatch(&marking->shaders, stage, initiator, &shaders);
    else
        shader_state_for_draw(&marking->shaders, &shaders);

    uint64_t hash = marking->identify(marking->user, &shaders, &marking->shaders);
    if (hash == marking->bound_hash[dispatch])
        return;
    marking->bound_hash[dispatch] = hash;
    marking->name_told[dispatch] = false;
    uint32_t words[] = {MARKER_BIND_PIPELINE | FIELD(MARKER_BIND_COMPUTE, dispatch) |
                            FIELD(MARKER_BIND_COMMAND_BUFFER_ID, marking->command_buffer_id),
                        hash, hash >> 32};
    emit_marker(out, words, 3);
}

static uint32_t begin_program_work(struct marking *marking, struct pm4_stream *out, const uint32_t *packet)
{
    const struct work_packet *work = &work_packets[FIELD_OF(PM4_OPCODE, packet[0])];
    /* Without its bounds, one command buffer's name would pass to the next. */
    if (marking->anchored && marking->name_ids[work->dispatch] && !marking->name_told[work->dispatch]) {
        marking->name(marking->user, marking->bound_hash[work->dispatch], marking->name_ids[work->dispatch]);
        marking->name_told[work->dispatch] = true;
    }
    uint32_t event = packet[work->flags_at] & work->counted ? work->counted_event : work->event;
    /* Before GFX11 a mesh draw is an ordinary one, of as many vertices as it has workgroups. */
    if (event == EVENT_DRAW && shader_state_runs_mesh(&marking->shaders))
        event = EVENT_DRAW_MESH;
    if (work->dispatch && marking->shaders.traces_rays)
        event = work->direct ? EVENT_TRACE_RAYS : EVENT_TRACE_RAYS_INDIRECT;
    marking->work_api = api_of_event[event];
    emit_api_marker(out, marking->work_api, false);
    if (marking->calls.in_barrier)
        call_marking_end_barrier(&marking->calls, out);
    return event;
}

void marking_before_work(struct marking *marking, struct pm4_stream *out, const uint32_t *packet)
{
    const struct work_packet *work = &work_packets[FIELD_OF(PM4_OPCODE, packet[0])];
    ensure_open(marking, out);
    if (marking->shaders.changed[work->dispatch ? PM4_RING_COMPUTE : PM4_RING_GRAPHICS])
        mark_bind(marking, out, packet, work->dispatch);

    marking->work_api = 0;
    uint32_t event = call_marking_in_driver(&marking->calls)
                         ? call_marking_driver_work(&marking->calls, out, &marking->shaders, work->dispatch)
                         : begin_program_work(marking, out, packet);
    uint32_t words[6] = {MARKER_EVENT | FIELD(MARKER_EVENT_TYPE, event), marking->command_buffer_id,
                         marking->next_event_id++};
    marking->counts.events++;
    if (event == EVENT_TRACE_RAYS || event == EVENT_TRACE_RAYS_INDIRECT)
        words[0] |= MARKER_EVENT_SEPARATE_RAY_STAGES;
    if (work->dispatch && work->direct) {
        words[0] |= MARKER_EVENT_HAS_DIMENSIONS;
        shader_state_dispatch_size(&marking->shaders, packet, &words[3]);
        emit_marker(out, words, 6);
        return;
    }
    emit_marker(out, words, 3);
    if (work->direct && out->generation >= GPU_GFX12) {
        const uint32_t *size = &packet[work->size_at];
        uint32_t count = work->event == EVENT_DRAW_MESH ? size[0] * size[1] * size[2] : size[0];
        /* RGP knows these two only as separate writes. */
        pm4_set_uconfig(out, GFX12_SQ_THREAD_TRACE_USERDATA_7, 0xf | marking->instance_count << 4, pm4_cam_reset(out));
        pm4_set_uconfig(out, GFX12_SQ_THREAD_TRACE_USERDATA_7, count, pm4_cam_reset(out));
    }
}

void marking_after_work(struct marking *marking, struct pm4_stream *out, uint32_t *copy)
{
    const struct work_packet *work = &work_packets[FIELD_OF(PM4_OPCODE, copy[0])];
    if (work->flags_at)
        copy[work->flags_at] |= work->marker_enable;
    else
        PM4_PACKET(out, PM4_EVENT_WRITE, copy[0] & PM4_PREDICATED, PM4_EVENT_THREAD_TRACE_MARKER);
    if (marking->work_api)
        emit_api_marker(out, marking->work_api, true);
}

/* What the commands are, and which shaders they run, is not known before the GPU makes them. */
void marking_before_generated(struct marking *marking, struct pm4_stream *out)
{
    ensure_open(marking, out);
    call_marking_end_barrier(&marking->calls, out);
    uint32_t words[] = {MARKER_EVENT | FIELD(MARKER_EVENT_TYPE, EVENT_UNKNOWN), marking->command_buffer_id,
                        marking->next_event_id++};
    emit_marker(out, words, 3);
    marking->counts.events++;
    marking->counts.unmarked_calls++;
}

/* An anchored command buffer can go on in the job's next IB. */
void marking_end_of_ib(struct marking *marking, struct pm4_stream *out)
{
    if (!marking->anchored)
        close_command_buffer(marking, out);
}
