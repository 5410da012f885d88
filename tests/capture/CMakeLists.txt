pkg_check_modules(XCB_XTEST REQUIRED IMPORTED_TARGET xcb xcb-xtest)

sqtt_test(capture_tests
    SOURCES content_test.cpp enabling_test.cpp hotkey_test.cpp lavapipe_test.cpp marker_oracle_test.cpp
        names_test.cpp oracle_test.cpp programs_test.cpp queues_test.cpp refusals_test.cpp run_test.cpp
        selection_test.cpp soak_test.cpp work_oracle_test.cpp
    LIBRARIES decode rgp_reader PkgConfig::XCB_XTEST ${CMAKE_DL_LIBS})
