cmake_minimum_required(VERSION 3.20)
project(VK_LAYER_sqtt_capture VERSION 0.1.0 LANGUAGES C)

option(BUILD_TESTING "Build the simulator, the test programs, the tests and the benchmarks" ON)
option(SQTT_WERROR "Treat warnings as errors" OFF)
set(SQTT_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(GNUInstallDirs)
# The build tree has the shape of an installation, so `sqtt run` finds the layer in the same way in both.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_BINDIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR})

include_directories(${PROJECT_SOURCE_DIR})
add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64 SQTT_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra $<$<BOOL:${SQTT_WERROR}>:-Werror>)
if(SQTT_SANITIZE)
    add_compile_options(-fsanitize=${SQTT_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${SQTT_SANITIZE})
endif()

find_package(Threads REQUIRED)
find_package(Vulkan REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(DRM_AMDGPU REQUIRED IMPORTED_TARGET libdrm_amdgpu libdrm)
pkg_check_modules(JSON_C REQUIRED IMPORTED_TARGET json-c)
# The layer may need only glibc at load time.
find_library(JSON_C_ARCHIVE libjson-c.a HINTS ${JSON_C_LIBRARY_DIRS} REQUIRED)

add_subdirectory(gpu)
add_subdirectory(common)
add_subdirectory(pm4)
add_subdirectory(decode)

if(BUILD_TESTING)
    enable_language(CXX)
    enable_testing()
    add_subdirectory(sim)
    add_subdirectory(test_apps)
    add_subdirectory(tests)
endif()
