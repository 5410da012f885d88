add_library(decode STATIC markers.c token_formats.c tokens.c)
