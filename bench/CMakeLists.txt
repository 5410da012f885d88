add_executable(sqtt-bench-counters counters.c)
target_link_libraries(sqtt-bench-counters PRIVATE spm)
