file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(pm4 STATIC ${sources})
target_link_libraries(pm4 PUBLIC gpu)
