file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(spm STATIC ${sources})
target_link_libraries(spm PUBLIC common pm4)
