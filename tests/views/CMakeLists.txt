sqtt_test(views_tests SOURCES views_test.cpp LIBRARIES views)
add_dependencies(views_tests sqtt)
