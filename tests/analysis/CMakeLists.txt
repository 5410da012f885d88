sqtt_test(analysis_tests SOURCES built_captures_test.cpp real_traces_test.cpp simulated_test.cpp
    LIBRARIES analysis rgp_writer ${CMAKE_DL_LIBS})
