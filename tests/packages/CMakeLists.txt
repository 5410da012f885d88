add_library(other_machine MODULE other_machine.c)
target_include_directories(other_machine SYSTEM PRIVATE ${DRM_AMDGPU_INCLUDE_DIRS})
target_link_libraries(other_machine PRIVATE ${CMAKE_DL_LIBS})

sqtt_test(packages_tests SOURCES doctor_test.cpp installed_test.cpp LIBRARIES rgp_reader decode ${CMAKE_DL_LIBS})
add_dependencies(packages_tests other_machine)

add_test(NAME Troubleshooting.QuotesEachMessage COMMAND ${PYTHON3} ${CMAKE_CURRENT_SOURCE_DIR}/check-messages)
