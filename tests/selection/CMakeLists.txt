add_executable(sqtt-passes passes.c ${PROJECT_SOURCE_DIR}/test_apps/frame_times.c)
add_executable(sqtt-labels labels.c)
foreach(app sqtt-passes sqtt-labels)
    target_link_libraries(${app} PRIVATE app_support)
endforeach()

add_library(slow_disk MODULE slow_disk.c)
set_target_properties(slow_disk PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

sqtt_test(selection_tests SOURCES selection_test.cpp LIBRARIES decode rgp_reader ${CMAKE_DL_LIBS})
add_dependencies(selection_tests sqtt sqtt-passes sqtt-labels slow_disk)
