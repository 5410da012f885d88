add_executable(sqtt-bench-decode decode.c)
target_link_libraries(sqtt-bench-decode PRIVATE decode)
