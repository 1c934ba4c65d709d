# What `cmake --install` puts where.
include(GNUInstallDirs)

install(TARGETS subagentd)
install(FILES README.md CHANGELOG.md CONTRIBUTING.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC)
install(DIRECTORY agents/examples DESTINATION "${CMAKE_INSTALL_DOCDIR}/agents")
# What the manual links to.
foreach(file protocol/openrpc.json clients/neovim/doc/subagentd.txt clients/vim/doc/subagentd.txt tests/bench/README.md)
  cmake_path(GET file PARENT_PATH folder)
  install(FILES ${file} DESTINATION "${CMAKE_INSTALL_DOCDIR}/${folder}")
endforeach()

set(share "${CMAKE_INSTALL_DATAROOTDIR}")
install(FILES packaging/completion.bash DESTINATION "${share}/bash-completion/completions" RENAME subagentd)
install(FILES packaging/completion.zsh DESTINATION "${share}/zsh/site-functions" RENAME _subagentd)
install(FILES packaging/completion.fish DESTINATION "${share}/fish/vendor_completions.d" RENAME subagentd.fish)

# These two are made while installing: one needs the program's own words, and the other the prefix, which --prefix may
# have changed.
install(CODE "set(version ${PROJECT_VERSION})
  set(program \"${CMAKE_INSTALL_BINDIR}/subagentd\")
  set(documents \"${CMAKE_INSTALL_DOCDIR}\")")
install(CODE [[
  cmake_path(ABSOLUTE_PATH CMAKE_INSTALL_PREFIX OUTPUT_VARIABLE prefix)
  cmake_path(ABSOLUTE_PATH program BASE_DIRECTORY "${prefix}")
  cmake_path(ABSOLUTE_PATH documents BASE_DIRECTORY "${prefix}")
  string(TIMESTAMP date "%Y-%m-%d" UTC)
  execute_process(COMMAND "$<TARGET_FILE:subagentd>" __manual
    OUTPUT_VARIABLE commands OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  foreach(name subagentd.1 subagentd.service)
    configure_file("$<TARGET_PROPERTY:subagentd,SOURCE_DIR>/packaging/${name}.in" "$<TARGET_FILE_DIR:subagentd>/${name}" @ONLY)
  endforeach()
]])
install(FILES "${PROJECT_BINARY_DIR}/subagentd.1" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
# systemd looks here under /usr, /usr/local and ~/.local alike, which is not true of lib/.
install(FILES "${PROJECT_BINARY_DIR}/subagentd.service" DESTINATION "${share}/systemd/user")
