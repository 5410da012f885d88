add_executable(describe-settings ${PROJECT_SOURCE_DIR}/scripts/describe-settings.c)
target_link_libraries(describe-settings PRIVATE common)
set(settings_pages ${PROJECT_SOURCE_DIR}/docs/settings.md ${PROJECT_SOURCE_DIR}/json/features.json)
add_custom_target(settings-pages COMMAND describe-settings ${settings_pages} VERBATIM)
add_test(NAME Settings.ThePageAndTheManifestAreCurrent COMMAND describe-settings --check ${settings_pages})

add_library(failing_layer MODULE $<TARGET_OBJECTS:VkLayer_sqtt_capture> programs/failing_allocation.c)
target_link_libraries(failing_layer PRIVATE $<TARGET_PROPERTY:VkLayer_sqtt_capture,LINK_LIBRARIES>)
target_link_options(failing_layer PRIVATE LINKER:-z,nodelete LINKER:--exclude-libs,ALL)
foreach(call malloc calloc realloc reallocarray strdup open_memstream pthread_create)
    target_link_options(failing_layer PRIVATE LINKER:--wrap=${call})
endforeach()
file(GENERATE OUTPUT failing/layer.json CONTENT [[{"file_format_version": "1.2.0", "layer": {
    "name": "VK_LAYER_sqtt_capture", "type": "GLOBAL", "library_path": "$<TARGET_FILE:failing_layer>",
    "api_version": "1.3.0", "implementation_version": "1", "description": "One allocation fails"}}]])

add_library(script OBJECT programs/given_settings.c programs/rig.c programs/script.c)
target_compile_definitions(script PRIVATE FAILING_LAYER="${CMAKE_CURRENT_BINARY_DIR}/libfailing_layer.so")
target_link_libraries(script PUBLIC app_support ${CMAKE_DL_LIBS})
add_executable(sqtt-script)
add_library(script_module MODULE)
target_link_libraries(sqtt-script PRIVATE script)
target_link_libraries(script_module PRIVATE script)
add_executable(sqtt-reload programs/reload.c)
target_compile_definitions(sqtt-reload PRIVATE SCRIPT_MODULE="$<TARGET_FILE:script_module>")
target_link_libraries(sqtt-reload PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(failing_layer script_module PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

sqtt_test(trigger_tests SOURCES lifetime_test.cpp settings_test.cpp triggers_test.cpp
    LIBRARIES decode rgp_reader ${CMAKE_DL_LIBS})
target_compile_definitions(trigger_tests PRIVATE FAILING_LAYER_DIR="${CMAKE_CURRENT_BINARY_DIR}/failing")
add_dependencies(trigger_tests failing_layer script_module sqtt sqtt-compute sqtt-markers sqtt-reload sqtt-script
    sqtt_sim)
