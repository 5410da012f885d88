find_program(GLSLANG_VALIDATOR glslangValidator REQUIRED)
foreach(stage comp vert frag)
    set(shader ${CMAKE_CURRENT_SOURCE_DIR}/workload.${stage})
    add_custom_command(OUTPUT workload_${stage}.spv.h DEPENDS ${shader} VERBATIM
        COMMAND ${GLSLANG_VALIDATOR} --quiet -V --vn workload_${stage} -o workload_${stage}.spv.h ${shader})
    list(APPEND shader_headers workload_${stage}.spv.h)
endforeach()

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(doctor STATIC ${sources} ${shader_headers})
target_include_directories(doctor PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
# The loader is opened at run time: reading captures needs none, and its absence is something to report.
target_compile_definitions(doctor PRIVATE VK_NO_PROTOTYPES)
target_link_libraries(doctor PRIVATE amdgpu analysis rgp_writer spm Vulkan::Headers)
