find_package(pybind11 REQUIRED)

# The build tree is importable with PYTHONPATH=build/python.
set(package_dir ${PROJECT_BINARY_DIR}/python/gnuradio/subspace)
set(install_dir ${GR_PYTHON_DIR}/gnuradio/subspace)

file(GLOB bindings CONFIGURE_DEPENDS bindings/*.cc)
pybind11_add_module(subspace_python NO_EXTRAS ${bindings})
target_link_libraries(subspace_python PRIVATE gnuradio-subspace)
target_compile_definitions(subspace_python PRIVATE SUBSPACE_VERSION="${PROJECT_VERSION}")
# The bindings only forward, and optimising them would double the build time.
target_compile_options(subspace_python PRIVATE -O1)
installed_path(library_dir ${install_dir} ${CMAKE_INSTALL_LIBDIR})
set_target_properties(subspace_python PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${package_dir}
    INSTALL_RPATH $ORIGIN/${library_dir} # so that no ldconfig is needed
    UNITY_BUILD_BATCH_SIZE 8)

# Modules share their classes only under the same pybind11 tag. conda-forge's GNU Radio has one
# without the compiler's name, and ours must then match it.
execute_process(
    COMMAND ${PYTHON_EXECUTABLE} -c "from gnuradio.gr import gr_python; print(gr_python.__file__)"
    OUTPUT_VARIABLE gr_python OUTPUT_STRIP_TRAILING_WHITESPACE)
if(NOT EXISTS "${gr_python}")
    message(FATAL_ERROR "${PYTHON_EXECUTABLE} cannot import gnuradio.gr")
endif()
file(STRINGS ${gr_python} bare_tag REGEX "__pybind11_internals_v[0-9]+__" LIMIT_COUNT 1)
if(bare_tag)
    target_compile_definitions(subspace_python PRIVATE
        PYBIND11_COMPILER_TYPE="" PYBIND11_STDLIB="" PYBIND11_BUILD_ABI="")
endif()

file(GLOB_RECURSE modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/subspace
    subspace/*.py subspace/*.pyi subspace/py.typed)
foreach(module ${modules})
    get_filename_component(folder ${package_dir}/${module} DIRECTORY)
    file(MAKE_DIRECTORY ${folder})
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/subspace/${module} ${package_dir}/${module}
        SYMBOLIC)
endforeach()

install(TARGETS subspace_python DESTINATION ${install_dir})
install(DIRECTORY subspace/ DESTINATION ${install_dir} PATTERN __pycache__ EXCLUDE)
