find_program(GLSLANG_VALIDATOR glslangValidator REQUIRED)
pkg_check_modules(XCB REQUIRED IMPORTED_TARGET xcb)

set(shader_headers)
foreach(shader triangle.vert fetch.vert tint.frag fill.comp spill.comp patch.tesc patch.tese shrink.geom triangle.mesh
        launch.task nothing.rgen cast.rgen sky.rmiss shade.rchit cut_out.rahit square.rcall)
    string(REPLACE "." "_" name ${shader})
    set(source ${CMAKE_CURRENT_SOURCE_DIR}/shaders/${shader})
    set(spirv_version 1.0)
    if(shader MATCHES "mesh$|task$|[.]r[a-z]+$")
        set(spirv_version 1.4)
    endif()
    # One shader names its source file.
    set(debug $<$<STREQUAL:${shader},spill.comp>:-g>)
    add_custom_command(OUTPUT ${name}.spv.h DEPENDS ${source} VERBATIM COMMAND_EXPAND_LISTS
        COMMAND ${GLSLANG_VALIDATOR} --quiet ${debug} -V --target-env spirv${spirv_version} --vn ${name}_spirv -o ${name}.spv.h ${source})
    list(APPEND shader_headers ${name}.spv.h)
endforeach()

add_library(app_support STATIC
    buffer.c check.c commands.c device.c image.c options.c pipelines.c swapchain.c window.c ${shader_headers})
target_include_directories(app_support PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(app_support PUBLIC Vulkan::Vulkan PkgConfig::XCB Threads::Threads)

add_executable(sqtt-triangle triangle.c)
add_executable(sqtt-compute compute.c)
add_executable(sqtt-draws draws.c frame_times.c scene.c side_work.c)
add_executable(sqtt-kinds generated.c kinds.c rays.c shader_objects.c structures.c)
add_executable(sqtt-markers markers.c)
add_executable(sqtt-queues queues.c)
foreach(app sqtt-triangle sqtt-compute sqtt-draws sqtt-kinds sqtt-markers sqtt-queues)
    target_link_libraries(${app} PRIVATE app_support)
endforeach()
