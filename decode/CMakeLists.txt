add_library(decode STATIC token_formats.c tokens.c)
