# Both widths have manifests in one folder, and the loader passes over those whose library_arch is not its own.
math(EXPR library_bits "${CMAKE_SIZEOF_VOID_P} * 8")
set(name VkLayer_sqtt_capture.json)
if(library_bits EQUAL 32)
    set(name VkLayer_sqtt_capture.i386.json)
endif()

file(READ features.json features)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS features.json)

# Loader 1.3.239 ignores VK_INSTANCE_LAYERS for an implicit layer that has an enable variable, so there are both kinds.
foreach(kind implicit explicit)
    set(folder ${CMAKE_INSTALL_DATADIR}/vulkan/${kind}_layer.d)
    file(RELATIVE_PATH library_path ${CMAKE_INSTALL_FULL_DATADIR}/vulkan/${kind}_layer.d
        ${CMAKE_INSTALL_FULL_LIBDIR}/libVkLayer_sqtt_capture.so)
    if(kind STREQUAL implicit)
        set(ending [["enable_environment": {"VK_SQTT_CAPTURE": "1"},
        "disable_environment": {"VK_SQTT_CAPTURE_DISABLE": "1"}]])
    else()
        # An implicit layer's extensions are listed to every program, and older loaders refuse a name that they lack.
        set(ending [["instance_extensions": [{"name": "VK_EXT_layer_settings", "spec_version": "2"}] ]])
    endif()
    configure_file(manifest.json.in ${PROJECT_BINARY_DIR}/${folder}/${name} @ONLY)
    install(FILES ${PROJECT_BINARY_DIR}/${folder}/${name} DESTINATION ${folder} COMPONENT layer)
endforeach()

install(FILES summary.schema.json DESTINATION ${CMAKE_INSTALL_DATADIR}/sqtt)
