pkg_check_modules(XCB_XTEST REQUIRED IMPORTED_TARGET xcb xcb-xtest)
find_file(LAVAPIPE_ICD NAMES lvp_icd.${CMAKE_SYSTEM_PROCESSOR}.json lvp_icd.json PATHS /usr/share/vulkan/icd.d REQUIRED)

sqtt_test(capture_tests
    SOURCES content_test.cpp enabling_test.cpp hotkey_test.cpp lavapipe_test.cpp marker_oracle_test.cpp
        names_test.cpp oracle_test.cpp programs_test.cpp queues_test.cpp refusals_test.cpp run_test.cpp
        selection_test.cpp work_oracle_test.cpp
    LIBRARIES decode rgp_reader PkgConfig::XCB_XTEST ${CMAKE_DL_LIBS})
target_compile_definitions(capture_tests PRIVATE LAVAPIPE_ICD="${LAVAPIPE_ICD}" CMAKE_COMMAND="${CMAKE_COMMAND}")
