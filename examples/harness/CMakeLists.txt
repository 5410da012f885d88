# A test harness with a performance gate, in a project of its own. See docs/recipes.md.
cmake_minimum_required(VERSION 3.20)
project(harness LANGUAGES C)
enable_testing()

find_package(sqtt REQUIRED)
find_package(Vulkan REQUIRED)

set(SHADOW_PASSES 1 CACHE STRING "How much work the game's shadows are")
set(BASELINE "" CACHE PATH "The captures of a good build")

# The game borrows its Vulkan set-up from the test programs.
set(apps ${PROJECT_SOURCE_DIR}/../../test_apps)
add_executable(game game.c ${apps}/buffer.c ${apps}/check.c ${apps}/commands.c ${apps}/device.c)
target_include_directories(game PRIVATE ${apps}/..)
target_compile_definitions(game PRIVATE _GNU_SOURCE SHADOW_PASSES=${SHADOW_PASSES})
target_link_libraries(game PRIVATE Vulkan::Vulkan)

if(BASELINE)
    set(gate BASELINE ${BASELINE} FAIL_ABOVE 20%)
endif()
sqtt_add_capture_test(NAME gpu-time SETTINGS --frames 5-24 --detail timing ${gate} COMMAND game)
