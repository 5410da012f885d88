file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(analysis STATIC ${sources})
target_link_libraries(analysis PUBLIC decode rgp_reader spm Threads::Threads)
