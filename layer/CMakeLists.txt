file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(VkLayer_sqtt_capture MODULE ${sources})
target_compile_definitions(VkLayer_sqtt_capture PRIVATE VK_NO_PROTOTYPES)
target_link_libraries(VkLayer_sqtt_capture PRIVATE amdgpu rgp_writer Vulkan::Headers)
# nodelete: a driver's thread can be inside the tap, and ours inside a slow write, when the loader unloads us.
target_link_options(VkLayer_sqtt_capture PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:-z,nodelete LINKER:--as-needed
    LINKER:--no-undefined)
install(TARGETS VkLayer_sqtt_capture LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} COMPONENT layer)
