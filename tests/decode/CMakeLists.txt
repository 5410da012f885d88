sqtt_test(decode_tests
    SOURCES any_bytes_test.cpp built_tokens_test.cpp real_traces_test.cpp speed_test.cpp traces.cpp
    LIBRARIES decode PkgConfig::JSON_C)
if(CMAKE_BUILD_TYPE MATCHES "^Rel" AND NOT SQTT_SANITIZE)
    target_compile_definitions(decode_tests PRIVATE DECODER_IS_OPTIMISED)
endif()
