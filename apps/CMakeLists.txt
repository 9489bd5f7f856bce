# The launcher and env.sh find the rest by relative paths, so `cmake --install --prefix` works.
set(data_dir ${CMAKE_INSTALL_DATADIR}/gr-subspace)
set(grc_dir ${CMAKE_INSTALL_DATADIR}/gnuradio/grc/blocks)

set(python_dir_from_bin ../python)
configure_file(gr-subspace.in ${PROJECT_BINARY_DIR}/bin/gr-subspace @ONLY)

installed_path(python_dir_from_bin ${CMAKE_INSTALL_BINDIR} ${GR_PYTHON_DIR})
configure_file(gr-subspace.in gr-subspace @ONLY)
install(PROGRAMS ${CMAKE_CURRENT_BINARY_DIR}/gr-subspace TYPE BIN)

installed_path(prefix_from_data ${data_dir} .)
configure_file(env.sh.in env.sh @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/env.sh DESTINATION ${data_dir})

install(DIRECTORY flowgraphs DESTINATION ${data_dir} FILES_MATCHING PATTERN *.grc)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/grc/ DESTINATION ${grc_dir})
