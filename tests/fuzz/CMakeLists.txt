# With SQTT_FUZZ these are libFuzzer programs. Otherwise a seeded driver runs them as tests.
foreach(name editor elf rgp spirv_name tokens)
    add_executable(fuzz-${name} ${name}_fuzz.c)
    target_link_libraries(fuzz-${name} PRIVATE analysis pm4)
    target_compile_definitions(fuzz-${name} PRIVATE
        RELEASED_CAPTURE="${PROJECT_SOURCE_DIR}/tests/cli/released/0.1.0/traced.rgp")
    if(SQTT_FUZZ)
        target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
    else()
        target_sources(fuzz-${name} PRIVATE seeded_driver.c)
        add_test(NAME Fuzz.${name} COMMAND fuzz-${name})
        set_tests_properties(Fuzz.${name} PROPERTIES TIMEOUT 300)
    endif()
endforeach()

foreach(name rgp tokens)
    target_sources(fuzz-${name} PRIVATE loading.c)
endforeach()
