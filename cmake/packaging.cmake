# The installed library, its package for find_package, and the .deb.
include(CMakePackageConfigHelpers)

set(config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/gnuradio-subspace)
target_compile_features(gnuradio-subspace PUBLIC cxx_std_17)
install(TARGETS gnuradio-subspace EXPORT gnuradio-subspaceTargets)
install(EXPORT gnuradio-subspaceTargets NAMESPACE gnuradio:: DESTINATION ${config_dir})
write_basic_package_version_file(gnuradio-subspaceConfigVersion.cmake
    COMPATIBILITY SameMinorVersion)
install(FILES cmake/gnuradio-subspaceConfig.cmake
              ${PROJECT_BINARY_DIR}/gnuradio-subspaceConfigVersion.cmake
    DESTINATION ${config_dir})
install(DIRECTORY include/ TYPE INCLUDE)
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC)

set(CPACK_PACKAGE_CONTACT "The gr-subspace developers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Emitter counts, bearings and waveforms from antenna arrays")
set(CPACK_PACKAGE_DESCRIPTION "GNU Radio blocks, a Python module and the gr-subspace command.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION hamradio)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "gnuradio, python3-matplotlib, python3-numpy, python3-pyqtgraph, python3-tqdm")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gir1.2-gtk-3.0")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "gnuradio-dev, libeigen3-dev")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA
    ${CMAKE_CURRENT_LIST_DIR}/debian/postinst ${CMAKE_CURRENT_LIST_DIR}/debian/prerm)
include(CPack)
