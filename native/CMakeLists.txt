# libmeniscus. Lua's include path is not on this target, so the compiler keeps Lua out of the core.
pkg_check_modules(CORE_LIBRARIES REQUIRED IMPORTED_TARGET
                  openblas lapacke libpng libjpeg libtiff-4>=4.5 libexif zlib libcrypto jansson)
find_library(DNNL_LIBRARY dnnl REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(core OBJECT ${sources})
target_include_directories(core PUBLIC include .)
target_compile_definitions(core PRIVATE MENISCUS_VERSION="${PROJECT_VERSION}")
target_link_libraries(core PUBLIC PkgConfig::CORE_LIBRARIES ${DNNL_LIBRARY} gomp Threads::Threads m)

# The loops between the encoders' matrix products vectorise only if they may reorder sums and ignore
# NaN. So do the filters for marks, which start from whole numbers. Nothing else is compiled so.
set(loose_arithmetic -fno-trapping-math -ffinite-math-only -fassociative-math -fno-signed-zeros
    -ffp-contract=fast)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  list(APPEND loose_arithmetic -mprefer-vector-width=512)
endif()
set_source_files_properties(encoder/rows.c encoder/marks.c PROPERTIES COMPILE_OPTIONS "${loose_arithmetic}")

# These let the loops over tensors and planes vectorise. None of them assumes that values are finite.
set(tensor_sources ${sources})
list(FILTER tensor_sources INCLUDE REGEX "/native/(tensor|graph|nn|gcn)/[^/]*$")
set_property(SOURCE ${tensor_sources} encoder/plane.c PROPERTY COMPILE_OPTIONS -fopenmp-simd -fno-trapping-math)
set_property(SOURCE tensor/reduce.c APPEND PROPERTY COMPILE_OPTIONS -fassociative-math -fno-signed-zeros)

# The headers hold no export macros, which LuaJIT's FFI would reject. The library exports exactly
# the functions that they declare.
file(GLOB headers CONFIGURE_DEPENDS include/meniscus/*.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers})
set(exported "")
foreach(header IN LISTS headers)
  file(READ ${header} text)
  string(REGEX MATCHALL "mn_[a-z0-9_]+\\(" names "${text}")
  list(APPEND exported ${names})
endforeach()
string(REPLACE "(" "" exported "${exported}")
set(exports ${CMAKE_CURRENT_BINARY_DIR}/exports.map)
file(CONFIGURE OUTPUT ${exports} CONTENT "{ global: @exported@; local: *; };\n" @ONLY)

add_library(library SHARED)
target_link_libraries(library PRIVATE core)
target_include_directories(library INTERFACE include)
target_link_options(library PRIVATE LINKER:--version-script=${exports} LINKER:--no-undefined)
set_target_properties(library PROPERTIES OUTPUT_NAME meniscus LINK_DEPENDS ${exports}
                      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
