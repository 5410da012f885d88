add_library(VkLayer_sqtt_capture MODULE
    anchor_buffer.c anchoring.c barrier_calls.c command_buffers.c device.c device_setup.c entry.c extension_list.c
    handle_map.c hotkey.c instance.c label_calls.c labels.c names.c pass_calls.c pipeline_calls.c process.c
    queue_calls.c recording.c sequencer.c stamps.c submit_plan.c suspensions.c timing.c transfer_calls.c worker.c x11.c)
target_compile_definitions(VkLayer_sqtt_capture PRIVATE VK_NO_PROTOTYPES)
target_link_libraries(VkLayer_sqtt_capture PRIVATE amdgpu rgp_writer Vulkan::Headers)
# nodelete: a driver's thread can be inside the tap, and ours inside a slow write, when the loader unloads us.
target_link_options(VkLayer_sqtt_capture PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:-z,nodelete LINKER:--as-needed
    LINKER:--no-undefined)
install(TARGETS VkLayer_sqtt_capture LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
