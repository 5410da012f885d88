# Loader 1.3.239 ignores VK_INSTANCE_LAYERS for an implicit layer that has an enable variable, so there are both kinds.
foreach(kind implicit explicit)
    set(folder ${CMAKE_INSTALL_DATADIR}/vulkan/${kind}_layer.d)
    file(RELATIVE_PATH library_path ${CMAKE_INSTALL_FULL_DATADIR}/vulkan/${kind}_layer.d
        ${CMAKE_INSTALL_FULL_LIBDIR}/libVkLayer_sqtt_capture.so)
    set(activation "")
    if(kind STREQUAL implicit)
        set(activation [[,
        "enable_environment": {"VK_SQTT_CAPTURE": "1"},
        "disable_environment": {"VK_SQTT_CAPTURE_DISABLE": "1"}]])
    endif()
    configure_file(manifest.json.in ${PROJECT_BINARY_DIR}/${folder}/VkLayer_sqtt_capture.json @ONLY)
    install(FILES ${PROJECT_BINARY_DIR}/${folder}/VkLayer_sqtt_capture.json DESTINATION ${folder})
endforeach()

install(FILES summary.schema.json DESTINATION ${CMAKE_INSTALL_DATADIR}/sqtt)
