add_subdirectory(simd)

add_library(gnuradio-subspace SHARED ${SUBSPACE_SIMD_OBJECTS})
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cc)
list(FILTER sources EXCLUDE REGEX ^simd/)
target_sources(gnuradio-subspace PRIVATE ${sources})
# A unity file for each folder, so that a new source leaves the other folders' objects as they are.
foreach(source ${sources})
    get_filename_component(folder ${source} DIRECTORY)
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
endforeach()
target_include_directories(gnuradio-subspace
    PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
    PRIVATE .)
target_link_libraries(gnuradio-subspace
    PUBLIC gnuradio::gnuradio-runtime Eigen3::Eigen
    PRIVATE gnuradio::gnuradio-fft nlohmann_json::nlohmann_json LibArchive::LibArchive
            fftw3f::fftw3f Volk::volk Boost::boost Threads::Threads PkgConfig::LIBRARIES ${MATIO}
            $<TARGET_NAME_IF_EXISTS:PkgConfig::HTTPLIB>)
set_target_properties(gnuradio-subspace PROPERTIES
    UNITY_BUILD_MODE GROUP VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

# See types.h.
include(CheckCXXSymbolExists)
check_cxx_symbol_exists(__AVX__ "" BUILT_FOR_AVX)
check_cxx_symbol_exists(__AVX512F__ "" BUILT_FOR_AVX512)
if(BUILT_FOR_AVX)
    target_compile_definitions(gnuradio-subspace
        PUBLIC GR_SUBSPACE_EIGEN_ALIGN_BYTES=$<IF:$<BOOL:${BUILT_FOR_AVX512}>,64,32>)
endif()
