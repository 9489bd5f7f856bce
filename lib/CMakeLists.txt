add_subdirectory(simd)

add_library(gnuradio-subspace SHARED ${SUBSPACE_SIMD_OBJECTS})
foreach(part common array sensing recovery simulation summary io blocks)
    file(GLOB sources CONFIGURE_DEPENDS ${part}/*.cc)
    target_sources(gnuradio-subspace PRIVATE ${sources})
endforeach()
target_include_directories(gnuradio-subspace
    PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
    PRIVATE .)
target_link_libraries(gnuradio-subspace
    PUBLIC gnuradio::gnuradio-runtime Eigen3::Eigen
    PRIVATE gnuradio::gnuradio-fft nlohmann_json::nlohmann_json LibArchive::LibArchive
            fftw3f::fftw3f Threads::Threads)
set_target_properties(gnuradio-subspace PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
