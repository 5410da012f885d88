sqtt_test(counters_tests
    SOURCES capture_test.cpp ring_test.cpp ../sim/device.cpp
    LIBRARIES sqtt_sim amdgpu decode rgp_reader rgp_writer PkgConfig::DRM_AMDGPU ${CMAKE_DL_LIBS})
