add_library(pm4 STATIC call_marking.c editor.c flush.c label_marking.c marking.c print.c shader_state.c sqtt.c stream.c)
target_link_libraries(pm4 PUBLIC gpu)
