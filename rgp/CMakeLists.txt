add_library(rgp_writer STATIC att.c bytes.c code_object.c counter_chunks.c machine.c new_file.c save.c writer.c)
target_link_libraries(rgp_writer PUBLIC common decode)

pkg_check_modules(RGP_READER REQUIRED IMPORTED_TARGET GLOBAL libelf msgpack)
add_library(rgp_reader STATIC code_object_reader.c counter_reader.c reader.c)
target_link_libraries(rgp_reader PUBLIC common PkgConfig::RGP_READER)
