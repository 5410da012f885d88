file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(amdgpu STATIC ${sources})
# Only the headers: the layer uses the copy of libdrm that the driver has loaded.
target_include_directories(amdgpu SYSTEM PUBLIC ${DRM_AMDGPU_INCLUDE_DIRS})
target_link_libraries(amdgpu PUBLIC common decode spm Threads::Threads ${CMAKE_DL_LIBS})
