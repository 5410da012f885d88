file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(decode STATIC ${sources})
target_link_libraries(decode PUBLIC common ${CMAKE_DL_LIBS})
