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

# GNU Radio comes first: it picks the Python interpreter that everything else must use.
find_package(Gnuradio 3.10 REQUIRED COMPONENTS fft)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(nlohmann_json REQUIRED)
find_package(LibArchive REQUIRED)
find_package(Threads REQUIRED)
include(GNUInstallDirs)

set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
# Without -fcx-limited-range every complex product checks for NaN and may call the library.
add_compile_options(-Wall -Wextra -fno-math-errno
    $<$<CXX_COMPILER_ID:GNU>:-fcx-limited-range>
    $<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic>
    $<$<CXX_COMPILER_ID:GNU>:-fno-semantic-interposition>)

add_subdirectory(lib)
if(ENABLE_PYTHON)
    add_subdirectory(python)
endif()
if(ENABLE_TESTING)
    enable_testing()
    add_subdirectory(tests)
endif()
