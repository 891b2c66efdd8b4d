# The program: Lua, the bindings, and the Lua sources as embedded text.
include(${PROJECT_SOURCE_DIR}/cmake/embed.cmake)

pkg_check_modules(HOST_LIBRARIES REQUIRED IMPORTED_TARGET
                  lua5.4 lua5.4-lpeg lua5.4-filesystem sqlite3>=3.38 libcurl libutf8proc libedit cairo
                  chafa raptor2 libxml-2.0 libmicrohttpd)
find_library(CSV_LIBRARY csv REQUIRED)
find_library(SENTENCEPIECE_LIBRARY sentencepiece REQUIRED)
find_file(ARGPARSE_SOURCE argparse.lua REQUIRED
          PATHS /usr/share/lua /usr/local/share/lua PATH_SUFFIXES 5.4 5.3 5.1)

file(GLOB_RECURSE own_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     ${PROJECT_SOURCE_DIR}/lua/* ${PROJECT_SOURCE_DIR}/runtime/stubs/*.lua ${PROJECT_SOURCE_DIR}/repl/*.lua
     ${PROJECT_SOURCE_DIR}/examples/studies/*.lua ${PROJECT_SOURCE_DIR}/examples/ontologies/printing.txt)
embed_files(${CMAKE_CURRENT_BINARY_DIR}/embedded_files.c ${own_files} ${ARGPARSE_SOURCE})

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.cc ${PROJECT_SOURCE_DIR}/repl/*.c)
add_library(runtime OBJECT ${sources} ${CMAKE_CURRENT_BINARY_DIR}/embedded_files.c)
target_include_directories(runtime PUBLIC .)
target_link_libraries(runtime PUBLIC core PkgConfig::HOST_LIBRARIES ${CSV_LIBRARY} ${SENTENCEPIECE_LIBRARY})

# Not linked: host/matlab.c loads it on first use, by the name that the linker would have recorded.
find_library(MATIO_LIBRARY matio REQUIRED)
file(REAL_PATH ${MATIO_LIBRARY} matio_file)
string(REGEX MATCH "libmatio[.]so[.][0-9]+" matio_soname ${matio_file})
set_property(SOURCE host/matlab.c PROPERTY COMPILE_DEFINITIONS MATIO_SONAME="${matio_soname}")

add_executable(meniscus)
target_link_libraries(meniscus PRIVATE runtime core)
