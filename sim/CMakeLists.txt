file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(sqtt_sim SHARED ${sources})
# Only the kernel's headers: linking libdrm would load it ahead of the driver's own copy.
target_include_directories(sqtt_sim SYSTEM PRIVATE ${DRM_AMDGPU_INCLUDE_DIRS})
target_link_libraries(sqtt_sim PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
