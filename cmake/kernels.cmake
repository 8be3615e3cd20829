# The kernels: one source, compiled once for each instruction set of this architecture.
function(snug_add_kernels isa)
  add_library(snug_kernels_${isa} OBJECT tensor/kernels/table.cpp)
  target_link_libraries(snug_kernels_${isa} PRIVATE snug_options)
  target_compile_definitions(snug_kernels_${isa} PRIVATE
    SNUG_TARGET=${isa} SNUG_TARGET_NAME="${isa}" SNUG_TARGET_HEADER=<snug/tensor/simd/${isa}.hpp>)
  target_compile_options(snug_kernels_${isa} PRIVATE ${ARGN} -fno-math-errno
    # Kernels are nests of small lambdas that must melt into one loop, and their short fills must stay loops.
    $<$<CXX_COMPILER_ID:GNU>:-fno-tree-loop-distribute-patterns --param=max-inline-insns-single=1000
                             --param=large-stack-frame-growth=10000>)
  target_sources(snug_tensor PRIVATE $<TARGET_OBJECTS:snug_kernels_${isa}>)
endfunction()

include(CheckCXXSymbolExists)
check_cxx_symbol_exists(__x86_64__ "" SNUG_X86_64)  # the compiler's target: uname can name another

snug_add_kernels(portable)
if(SNUG_X86_64)
  snug_add_kernels(avx2 -mavx2 -mfma)
  # GCC 12 reports the deliberately undefined vectors inside its own AVX-512 header.
  snug_add_kernels(avx512 -mavx512f -mavx512dq -mfma
    $<$<CXX_COMPILER_ID:GNU>:-Wno-uninitialized -Wno-maybe-uninitialized>)
endif()
