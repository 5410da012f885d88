sqtt_test(decode_tests
    SOURCES any_bytes_test.cpp built_tokens_test.cpp markers_test.cpp real_traces_test.cpp traces.cpp
    LIBRARIES decode rgp_reader)
