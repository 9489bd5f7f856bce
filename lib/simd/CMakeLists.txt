# Every *_kernels.cc is built once per instruction set; dispatch.cc picks one at run time.
file(GLOB kernel_sources CONFIGURE_DEPENDS *_kernels.cc)

set(instruction_sets baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    list(APPEND instruction_sets avx2 avx512)
endif()
set(avx2_flags -mavx2 -mfma)
set(avx512_flags -mavx512f -mavx512dq -mavx512vl -mavx512bw -mfma -mprefer-vector-width=512)

add_library(simd_dispatch OBJECT dispatch.cc)
set(objects $<TARGET_OBJECTS:simd_dispatch>)
foreach(name ${instruction_sets})
    add_library(simd_${name} OBJECT ${kernel_sources})
    target_compile_definitions(simd_${name} PRIVATE SUBSPACE_ISA=instruction_set::${name})
    target_compile_options(simd_${name} PRIVATE -O3 -ffp-contract=fast -fopenmp-simd -fno-strict-aliasing
        ${${name}_flags})
    set_target_properties(simd_${name} PROPERTIES
        UNITY_BUILD OFF INTERPROCEDURAL_OPTIMIZATION OFF)
    list(APPEND objects $<TARGET_OBJECTS:simd_${name}>)
endforeach()
set(SUBSPACE_SIMD_OBJECTS ${objects} PARENT_SCOPE)
