file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(gpu STATIC ${sources})
