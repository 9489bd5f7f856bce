# Past 3.26, CMake drops the FindPythonInterp module that GNU Radio's package needs.
cmake_minimum_required(VERSION 3.18...3.26)
project(gr-subspace VERSION 0.1.0 LANGUAGES CXX C)

option(ENABLE_PYTHON "Build the Python module and the command" ON)
option(ENABLE_TESTING "Build the tests and benchmarks" OFF)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

# Parsing Eigen and GNU Radio once per batch of files makes a cold build several times quicker.
# Behind a compiler cache, single files are the better unit.
if(NOT DEFINED CMAKE_UNITY_BUILD AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
    set(CMAKE_UNITY_BUILD ON)
endif()
set(CMAKE_UNITY_BUILD_BATCH_SIZE 16)

# GNU Radio would choose a folder under /usr that Debian's Python does not search.
if(CMAKE_INSTALL_PREFIX STREQUAL "/usr" AND EXISTS /etc/debian_version)
    set(GR_PYTHON_DIR lib/python3/dist-packages CACHE STRING "Where Python modules go")
endif()

# GNU Radio comes first: it picks the Python interpreter that everything else must use.
find_package(Gnuradio 3.10 REQUIRED COMPONENTS fft)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(nlohmann_json REQUIRED)
find_package(LibArchive REQUIRED)
find_package(FFTW3f REQUIRED) # by GNU Radio's module, which knows whether it has threads
find_package(Volk REQUIRED)
find_package(Boost REQUIRED) # headers only: Asio and Math
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET sndfile pugixml geographiclib)
find_library(MATIO matio REQUIRED) # conda-forge's pkg-config file asks for one that HDF5 lacks
pkg_check_modules(HTTPLIB IMPORTED_TARGET cpp-httplib) # where it is not a header alone
include(GNUInstallDirs)

set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
# Without -fcx-limited-range every complex product checks for NaN and may call the library.
add_compile_options(-Wall -Wextra -fno-math-errno
    $<$<CXX_COMPILER_ID:GNU>:-fcx-limited-range>
    $<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic>
    $<$<CXX_COMPILER_ID:GNU>:-fno-semantic-interposition>)

# The way from one installed folder to another.
function(installed_path result from to)
    get_filename_component(from ${from} ABSOLUTE BASE_DIR ${CMAKE_INSTALL_PREFIX})
    get_filename_component(to ${to} ABSOLUTE BASE_DIR ${CMAKE_INSTALL_PREFIX})
    file(RELATIVE_PATH way ${from} ${to})
    set(${result} ${way} PARENT_SCOPE)
endfunction()

add_subdirectory(lib)
if(ENABLE_PYTHON)
    add_subdirectory(python)
    add_subdirectory(apps)
endif()
if(ENABLE_TESTING)
    enable_testing()
    add_subdirectory(tests)
endif()
include(cmake/packaging.cmake)
