add_library(common STATIC
    array.c capture.c chord.c json.c log.c name_template.c problem.c ranges.c settings.c spirv_name.c summary.c
    text.c)
target_link_libraries(common PUBLIC gpu ${JSON_C_ARCHIVE})
