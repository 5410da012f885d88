# Linked ahead of libdrm, the simulator replaces the C library's calls just as it does when preloaded.
sqtt_test(sim_test
    SOURCES device.cpp streams.cpp kernel_test.cpp order_test.cpp own_mappings_test.cpp own_streams_test.cpp packet_test.cpp
        radv_test.cpp trace_test.cpp
    LIBRARIES sqtt_sim amdgpu decode PkgConfig::DRM_AMDGPU ${CMAKE_DL_LIBS})
