file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(common STATIC ${sources})
target_link_libraries(common PUBLIC gpu ${JSON_C_ARCHIVE})
