# A toolchain file: the machine's compiler, with the headers and libraries of packaging/fetch-sysroot.
# Give it SQTT_SYSROOT, and SQTT_TRIPLET, which is x86_64-linux-gnu or i386-linux-gnu.
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES SQTT_SYSROOT SQTT_TRIPLET)
set(CMAKE_SYSROOT ${SQTT_SYSROOT})
set(CMAKE_LIBRARY_ARCHITECTURE ${SQTT_TRIPLET})
set(CMAKE_INSTALL_LIBDIR lib/${SQTT_TRIPLET} CACHE PATH "")
set(CMAKE_SKIP_RPATH ON)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
set(ENV{PKG_CONFIG_SYSROOT_DIR} ${SQTT_SYSROOT})
set(ENV{PKG_CONFIG_LIBDIR}
    ${SQTT_SYSROOT}/usr/lib/${SQTT_TRIPLET}/pkgconfig:${SQTT_SYSROOT}/usr/lib/pkgconfig:${SQTT_SYSROOT}/usr/share/pkgconfig)

# GCC would otherwise take the start files and the libraries that lie beside its own.
file(GLOB gcc_support ${SQTT_SYSROOT}/usr/lib/gcc/*/*)
set(CMAKE_C_FLAGS_INIT "-B\"${gcc_support}\" -B\"${SQTT_SYSROOT}/usr/lib/${SQTT_TRIPLET}\"")
if(SQTT_TRIPLET STREQUAL i386-linux-gnu)
    string(APPEND CMAKE_C_FLAGS_INIT " -m32 -msse2 -mfpmath=sse -Wno-psabi")
endif()
