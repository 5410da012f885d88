sqtt_test(unit_tests
    SOURCES editor_test.cpp names_test.cpp rgp_test.cpp settings_test.cpp sqtt_test.cpp
    LIBRARIES decode pm4 rgp_reader rgp_writer)
