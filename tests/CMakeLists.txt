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

# Each NAME_spec.lua runs in busted, inside our own program.
file(GLOB_RECURSE specs CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_spec.lua)
foreach(spec IN LISTS specs)
  add_test(NAME ${spec} COMMAND meniscus run tests/runner.lua tests/${spec}
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${spec} PROPERTIES ENVIRONMENT "MENISCUS_BUILD=${PROJECT_BINARY_DIR}")
endforeach()
