add_library(amdgpu STATIC
    anchor_texts.c buffer.c claim.c code_store.c device.c imports.c job_editor.c kernel.c mappings.c
    shader_jump.c tap.c trace_result.c tracer.c)
# Only the headers: the layer uses the copy of libdrm that the driver has loaded.
target_include_directories(amdgpu SYSTEM PUBLIC ${DRM_AMDGPU_INCLUDE_DIRS})
target_link_libraries(amdgpu PUBLIC common pm4 Threads::Threads ${CMAKE_DL_LIBS})
