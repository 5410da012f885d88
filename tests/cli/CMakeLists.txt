sqtt_test(cli_tests SOURCES reading_test.cpp LIBRARIES decode rgp_reader)
