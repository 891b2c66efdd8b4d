# embed_files(OUTPUT FILE...) writes a C source that holds the files (see runtime/embedded.h).
# A relative FILE is known by its path in the source tree, an absolute one by its name alone.
function(embed_files output)
  set(contents "")
  set(entries "")
  set(inputs "")
  foreach(file IN LISTS ARGN)
    set(path ${file})
    if(IS_ABSOLUTE ${file})
      cmake_path(GET file FILENAME path)
    endif()
    cmake_path(ABSOLUTE_PATH file BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    list(APPEND inputs ${file})
    string(MAKE_C_IDENTIFIER "embedded_${path}" symbol)
    string(APPEND contents
           "__asm__(\".pushsection .rodata; ${symbol}: .incbin \\\"${file}\\\"; ${symbol}_end: .popsection\");\n"
           "__attribute__((visibility(\"hidden\"))) extern const char ${symbol}[], ${symbol}_end[];\n")
    string(APPEND entries "    {\"${path}\", ${symbol}, ${symbol}_end},\n")
  endforeach()
  file(CONFIGURE OUTPUT ${output} @ONLY CONTENT
       "#include \"embedded.h\"\n@contents@const embedded_file EMBEDDED_FILES[] = {\n@entries@    {0}};\n")
  set_source_files_properties(${output} PROPERTIES OBJECT_DEPENDS "${inputs}")
endfunction()
