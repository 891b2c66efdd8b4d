pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

# Each native/NAME_test.c is a cmocka program.
file(GLOB native_tests CONFIGURE_DEPENDS native/*_test.c)
foreach(source IN LISTS native_tests)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE core PkgConfig::CMOCKA)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_test(NAME native/${name} COMMAND ${name})
endforeach()

# These two stand in for oneDNN, so as to run every processor's arithmetic on any processor.
add_executable(meniscus_pretending native/pretending.c)
target_link_libraries(meniscus_pretending PRIVATE runtime core)
set_target_properties(meniscus_pretending PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
foreach(function processor is_fast new free run)
  target_link_options(encoder_test PRIVATE LINKER:--wrap=mn_product_${function})
  target_link_options(meniscus_pretending PRIVATE LINKER:--wrap=mn_product_${function})
endforeach()
target_link_options(encoder_test PRIVATE LINKER:--wrap=mn_reallocate)

# The program again, with an allocator that a spec can fail.
add_executable(meniscus_failing robustness/failing_allocator.c)
target_link_libraries(meniscus_failing PRIVATE runtime core)
target_link_options(meniscus_failing PRIVATE LINKER:--wrap=mn_reallocate,--wrap=free,--wrap=luaL_openlibs)
set_target_properties(meniscus_failing PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# And with libFuzzer, which only `./dev fuzz` builds.
add_executable(meniscus_fuzzing EXCLUDE_FROM_ALL fuzz/engine.c)
execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=libclang_rt.fuzzer_no_main-${CMAKE_SYSTEM_PROCESSOR}.a
                OUTPUT_VARIABLE libfuzzer OUTPUT_STRIP_TRAILING_WHITESPACE)
target_link_libraries(meniscus_fuzzing PRIVATE runtime core ${libfuzzer})
target_link_options(meniscus_fuzzing PRIVATE LINKER:--wrap=luaL_openlibs)

# Each NAME_spec.lua runs in busted, inside our own program.
file(GLOB_RECURSE specs CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_spec.lua)
if(MENISCUS_SANITIZE)
  # Other programs cannot load a sanitized library, and the large models would take minutes.
  # The sanitizers reserve more address space than the limits' spec allows.
  # The shards' spec starts a hundred processes, and lua/pool/pool_spec.lua covers their native part.
  list(REMOVE_ITEM specs cli/limits_spec.lua cli/shards_spec.lua ffi/library_spec.lua
       lua/encoder/pretrained_spec.lua package/install_spec.lua)
endif()
foreach(spec IN LISTS specs)
  set(program meniscus)
  if(spec STREQUAL robustness/allocation_spec.lua)
    set(program meniscus_failing)
  endif()
  add_test(NAME ${spec} COMMAND ${program} run tests/runner.lua tests/${spec}
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_property(TEST ${spec} PROPERTY ENVIRONMENT
               MENISCUS_BUILD=${PROJECT_BINARY_DIR} MENISCUS_MODELS=${PROJECT_SOURCE_DIR}/build/models)
endforeach()

# The page's tests start with an empty cache, and leave the user's alone.
add_test(NAME clear_homes COMMAND ${CMAKE_COMMAND} -E rm -rf ${CMAKE_CURRENT_BINARY_DIR}/homes)
set_property(TEST clear_homes PROPERTY FIXTURES_SETUP homes)

# The page, in headless Chromium. Debian's selenium is only there for Debian's own Python.
if(NOT MENISCUS_SANITIZE)
  add_test(NAME page COMMAND /usr/bin/python3 -B -m unittest discover --buffer --pattern *_test.py
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/page)
  set_property(TEST page PROPERTY FIXTURES_REQUIRED homes)
  set_property(TEST page PROPERTY ENVIRONMENT
               MENISCUS_BUILD=${PROJECT_BINARY_DIR} MENISCUS_CACHE=${CMAKE_CURRENT_BINARY_DIR}/homes/page)
endif()
