find_package(pybind11 REQUIRED)

# The build tree is importable with PYTHONPATH=build/python.
set(package_dir ${PROJECT_BINARY_DIR}/python/gnuradio/subspace)

file(GLOB bindings CONFIGURE_DEPENDS bindings/*.cc)
pybind11_add_module(subspace_python NO_EXTRAS ${bindings})
target_link_libraries(subspace_python PRIVATE gnuradio-subspace)
# The bindings only forward, and optimising them would double the build time.
target_compile_options(subspace_python PRIVATE -O1)
set_target_properties(subspace_python PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package_dir})

file(GLOB_RECURSE modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/subspace
    subspace/*.py subspace/*.pyi)
foreach(module ${modules})
    get_filename_component(folder ${package_dir}/${module} DIRECTORY)
    file(MAKE_DIRECTORY ${folder})
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/subspace/${module} ${package_dir}/${module}
        SYMBOLIC)
endforeach()
