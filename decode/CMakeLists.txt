file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(decode STATIC ${sources})
