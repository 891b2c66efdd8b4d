# All that `cmake --install` puts in place.
install(TARGETS meniscus library)
install(DIRECTORY ../native/include/meniscus TYPE INCLUDE)

file(RELATIVE_PATH include_from_pkgconfig ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(meniscus.pc.in meniscus.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/meniscus.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

add_custom_command(OUTPUT meniscus.1 COMMAND meniscus run ${CMAKE_CURRENT_SOURCE_DIR}/manual.lua meniscus.1
                   DEPENDS meniscus manual.lua VERBATIM)
add_custom_target(manual ALL DEPENDS meniscus.1)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/meniscus.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

set(share ${CMAKE_INSTALL_DATADIR})
install(FILES completion/meniscus.bash DESTINATION ${share}/bash-completion/completions RENAME meniscus)
install(FILES completion/_meniscus DESTINATION ${share}/zsh/site-functions)
install(FILES completion/meniscus.fish DESTINATION ${share}/fish/vendor_completions.d)

# Laid out as in the source tree, so that the links between them hold.
install(FILES ../README.md ../CHANGELOG.md ../LICENSE TYPE DOC)
install(DIRECTORY ../docs ../examples TYPE DOC USE_SOURCE_PERMISSIONS)
