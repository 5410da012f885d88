set(CMAKE_CXX_STANDARD 17)
find_package(GTest REQUIRED)
include(GoogleTest)

set(SQTT_REFERENCE_DIR ${PROJECT_SOURCE_DIR}/../shared/reference CACHE PATH "Recordings of RADV and hardware traces")
find_file(LAVAPIPE_ICD NAMES lvp_icd.${CMAKE_SYSTEM_PROCESSOR}.json lvp_icd.json PATHS /usr/share/vulkan/icd.d REQUIRED)

add_library(harness STATIC harness/process.c harness/scratch.c)
target_compile_definitions(harness PUBLIC
    SOURCE_DIR="${PROJECT_SOURCE_DIR}"
    BUILD_DIR="${PROJECT_BINARY_DIR}"
    BIN_DIR="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}"
    LIB_DIR="${CMAKE_LIBRARY_OUTPUT_DIRECTORY}"
    LAVAPIPE_ICD="${LAVAPIPE_ICD}"
    CMAKE_COMMAND="${CMAKE_COMMAND}"
    REFERENCE_DIR="${SQTT_REFERENCE_DIR}")

# sqtt_test(NAME SOURCES file... LIBRARIES target...): one googletest program, each case a CTest test.
function(sqtt_test name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
    add_executable(${name} ${arg_SOURCES})
    # googletest's macros are slow to optimise, and the code under test is in the libraries.
    target_compile_options(${name} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0 -g1 -Wno-missing-field-initializers>)
    target_link_libraries(${name} PRIVATE harness GTest::gmock GTest::gtest_main ${arg_LIBRARIES})
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    gtest_discover_tests(${name} NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 300)
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite ${suites})
    cmake_path(GET suite PARENT_PATH folder)
    add_subdirectory(${folder})
endforeach()
