add_library(pm4 STATIC editor.c marking.c print.c shader_state.c sqtt.c stream.c)
target_link_libraries(pm4 PUBLIC gpu)
