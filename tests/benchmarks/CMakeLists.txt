# Each C++ file here is a Python module of baselines, which nothing but the benchmarks uses.
find_package(pybind11 REQUIRED)
pkg_check_modules(OPENBLAS REQUIRED IMPORTED_TARGET openblas)

add_custom_target(benchmarks)
file(GLOB baselines CONFIGURE_DEPENDS *.cc)
foreach(source ${baselines})
    get_filename_component(name ${source} NAME_WE)
    pybind11_add_module(${name} NO_EXTRAS ${source})
    target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/lib)
    target_link_libraries(${name} PRIVATE gnuradio-subspace PkgConfig::OPENBLAS)
    set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/python)
    add_dependencies(benchmarks ${name})
endforeach()

# The baseline gets every instruction that the processor has, as our kernels do.
target_compile_options(peer_solvers PRIVATE -O3 -march=native -w)
