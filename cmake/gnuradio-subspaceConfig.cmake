include(CMakeFindDependencyMacro)
enable_language(C) # GNU Radio's package looks for its dependencies with the C compiler
find_dependency(Gnuradio 3.10)
find_dependency(Eigen3 NO_MODULE)
include(${CMAKE_CURRENT_LIST_DIR}/gnuradio-subspaceTargets.cmake)
