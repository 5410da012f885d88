sqtt_test(controls_tests SOURCES controls_test.cpp faults_test.cpp LIBRARIES decode rgp_reader ${CMAKE_DL_LIBS})
