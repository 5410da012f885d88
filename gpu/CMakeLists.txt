add_library(gpu STATIC chip.c info.c)
