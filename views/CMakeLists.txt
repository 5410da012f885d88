pkg_check_modules(PROTOBUF_C REQUIRED IMPORTED_TARGET GLOBAL libprotobuf-c)
find_program(PROTOC_C protoc-c REQUIRED)
add_custom_command(OUTPUT perfetto.pb-c.c perfetto.pb-c.h DEPENDS perfetto.proto
    COMMAND ${PROTOC_C} --proto_path=${CMAKE_CURRENT_SOURCE_DIR} --c_out=. perfetto.proto)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(views STATIC ${sources} perfetto.pb-c.c)
target_include_directories(views SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(views PUBLIC analysis rgp_writer PkgConfig::PROTOBUF_C m)

file(GLOB page CONFIGURE_DEPENDS page/*)
set_source_files_properties(page.c PROPERTIES
    OBJECT_DEPENDS "${page}" COMPILE_DEFINITIONS PAGE_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/page")
