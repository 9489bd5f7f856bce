find_package(PkgConfig REQUIRED)
pkg_check_modules(CPPUNIT REQUIRED IMPORTED_TARGET cppunit)

file(GLOB unit_tests CONFIGURE_DEPENDS cpp/*.cc simd/*.cc)
add_executable(unit_tests ${unit_tests})
target_include_directories(unit_tests PRIVATE ${PROJECT_SOURCE_DIR}/lib)
target_compile_options(unit_tests PRIVATE -O1)
# CppUnit names its fixtures by line number, so two files cannot be compiled as one.
set_target_properties(unit_tests PROPERTIES UNITY_BUILD OFF)
target_link_libraries(unit_tests PRIVATE gnuradio-subspace PkgConfig::CPPUNIT)
add_test(NAME unit_tests COMMAND unit_tests)

if(ENABLE_PYTHON)
    add_subdirectory(benchmarks EXCLUDE_FROM_ALL)
endif()
